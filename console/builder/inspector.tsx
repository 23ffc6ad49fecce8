import { Copy, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { nodeId } from '../../shared/definition/agent-file.ts';
import { valueAt } from '../../shared/definition/shape.ts';
import { DONE, ERROR } from '../../shared/steps/step.ts';
import { isNote } from '../graph/outline.ts';
import { StepIcon } from '../graph/parts.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { SettingsPanel } from './forms/settings-panel.tsx';
import { useRenaming } from './forms/use-renaming.ts';
import { isWithin, ownerOf, type Sketch, type Spot, stepsIn, typeOf } from './sketch.ts';
import type { Faults } from './use-faults.ts';
import type { Gestures } from './use-gestures.ts';

interface PartProps {
  sketch: Sketch;
  spot: Spot;
  gestures: Gestures;
  /** The next step from the library goes at this exit. */
  onAddAt(key: string, exit: string): void;
}

export function Heading({ spot, children }: { spot: Spot | undefined; children?: ReactNode }): ReactNode {
  return (
    <div className="row inspected">
      {spot && <StepIcon look={spot.card.look} />}
      <h2 className="clip">{spot?.card.look.label ?? 'Agent settings'}</h2>
      {children}
    </div>
  );
}

interface NameProps {
  label: string;
  name: string;
  taken: string[];
  onRename(name: string): void;
}

function Name({ label, name, taken, onRename }: NameProps): ReactNode {
  const problemOf = (wanted: string): string | undefined =>
    taken.includes(wanted) ? 'This name is in use; choose another' : nodeId.safeParse(wanted).error?.issues[0]?.message;
  const { problem, input } = useRenaming(name, problemOf, onRename);
  return (
    <Field label={label} fault={problem}>
      {(control) => <input {...control} {...input} spellCheck={false} />}
    </Field>
  );
}

function Exit({
  sketch,
  spot,
  gestures,
  onAddAt,
  exit,
  label,
}: PartProps & { exit: string; label: string }): ReactNode {
  const wired = Object.hasOwn(spot.next, exit);
  const targets = stepsIn(sketch, spot.scope).filter(({ key, card }) => key !== spot.key && !isNote(card));
  return (
    <div className="exit">
      <label>
        <span className="clip">{label}</span>
        <select
          aria-label={`${label} leads to`}
          aria-invalid={(!wired && exit !== ERROR && (spot.kind !== 'step' || spot.exits.length > 1)) || undefined}
          value={wired ? spot.next[exit] : ''}
          onChange={({ target }) => gestures.wire(spot.key, exit, target.value || undefined)}
        >
          <option value="">{exit === ERROR ? 'Not handled' : 'Not wired'}</option>
          {targets.map(({ key, name }) => (
            <option key={key} value={key}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <IconButton icon={Plus} label={`Add a step at: ${label}`} onClick={() => onAddAt(spot.key, exit)} />
    </div>
  );
}

function Exits(props: PartProps): ReactNode {
  const { exits, kind } = props.spot;
  if (exits.length === 0) return null;
  return (
    <fieldset className="exits">
      <legend>Exits</legend>
      {exits.map((exit) => (
        <Exit key={exit} {...props} exit={exit} label={exit === DONE ? 'next' : exit} />
      ))}
      {kind === 'step' && <Exit {...props} exit={ERROR} label="error" />}
    </fieldset>
  );
}

function Bodies(props: PartProps): ReactNode {
  const { sketch, spot, gestures } = props;
  const { bodies } = spot.card;
  const branched = typeOf(valueAt(sketch.written, spot.path)) === 'parallel';
  if (bodies.length === 0 && !branched) return null;
  return (
    <fieldset className="exits">
      <legend>{branched ? 'Branches' : 'Body'}</legend>
      {bodies.map(({ key, label }, at) => (
        <div key={at} className="exits">
          {branched && (
            <div className="exit">
              <Name
                label={`Branch ${at + 1}`}
                name={label}
                taken={bodies.map((body) => body.label)}
                onRename={(name) => gestures.renameBranch(key, name)}
              />
              <IconButton icon={Trash2} label={`Delete the branch ${label}`} onClick={() => gestures.remove(key)} />
            </div>
          )}
          <Exit
            {...props}
            spot={sketch.spots.get(key) as Spot}
            exit={DONE}
            label={branched ? `start of ${label}` : 'start'}
          />
        </div>
      ))}
      {branched && (
        <Button icon={Plus} onClick={() => gestures.addBranch(spot.key)}>
          Add a branch
        </Button>
      )}
    </fieldset>
  );
}

function Container({ sketch, spot, gestures }: PartProps): ReactNode {
  const bodies = [...sketch.spots.values()].filter(({ kind, path }) => kind === 'body' && !isWithin(path, spot.path));
  if (bodies.length === 0) return null;
  return (
    <Field label="Inside">
      {(control) => (
        <select
          {...control}
          value={spot.scope ?? ''}
          onChange={({ target }) => gestures.drop(spot.key, { scope: target.value || undefined })}
        >
          <option value="">No loop or branch</option>
          {bodies.map(({ key, name }) => (
            <option key={key} value={key}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

type InspectorProps = Omit<PartProps, 'spot'> & { selected: Spot | undefined; faults: Faults | undefined };

/** The selection's name, exits and settings, or the agent's own settings. */
export function Inspector({ selected, faults, ...rest }: InspectorProps): ReactNode {
  const { sketch, gestures } = rest;
  const spot = selected && ownerOf(sketch, selected);
  const step = spot?.kind === 'step' ? spot : undefined;
  const ofSettings = faults?.filter(({ path = [] }) => !spot || !isWithin(path, [...spot.path, 'next']));
  return (
    <div className="stack">
      <Heading spot={spot}>
        {step && <IconButton icon={Copy} label="Duplicate this step" onClick={() => gestures.duplicate(step.key)} />}
        {step && <IconButton icon={Trash2} label="Delete this step" onClick={() => gestures.remove(step.key)} />}
      </Heading>
      {step && (
        <Name
          label="Step name"
          name={step.name}
          taken={[...sketch.spots.values()].map(({ name }) => name)}
          onRename={(name) => gestures.rename(step.key, name)}
        />
      )}
      <SettingsPanel agent={sketch.written} at={spot?.path ?? []} faults={ofSettings} onEdit={gestures.edit} />
      {step && <Bodies {...rest} spot={step} />}
      {spot && <Exits {...rest} spot={spot} />}
      {step && <Container {...rest} spot={step} />}
    </div>
  );
}
