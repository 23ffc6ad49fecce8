import './forms.css';
import type { ReactNode } from 'react';
import type { Edit } from '../../../shared/definition/edit/index.ts';
import { memberAt, startsWith } from '../../../shared/definition/edit/values.ts';
import type { Path } from '../../../shared/definition/fault.ts';
import { type JsonObject, objectOf } from '../../../shared/values/json.ts';
import { Failure, Notice } from '../../ui/states.tsx';
import { completeTemplate } from './completion.ts';
import { rewiring } from './exits.ts';
import { type Form, FormContext, faultsAt, type PlacedFault, type Slot } from './form.ts';
import { Faults } from './frame.tsx';
import { keysOf, Settings } from './objects.tsx';
import { useProject } from './project.ts';
import { rootsAt } from './references.ts';
import { subjectAt } from './schema.ts';

interface SettingsPanelProps {
  /** As it is written. */
  agent: JsonObject;
  /** A node's path, `['trigger']`, or `[]` for the agent's own settings. */
  at: Path;
  /** With their paths in the file. Those of other nodes are left out. */
  faults?: readonly PlacedFault[];
  onEdit?(edits: Edit[]): void;
  readOnly?: boolean;
}

function moved(edit: Edit, at: Path): Edit {
  if ('set' in edit) return { ...edit, set: [...at, ...edit.set] };
  if ('remove' in edit) return { remove: [...at, ...edit.remove] };
  return 'rename' in edit ? { ...edit, rename: [...at, ...edit.rename] } : edit;
}

/** Whether a path leads into the trigger or a node inside, which has a panel of its own. */
function liesDeeper([first, second, third, fourth]: Path, at: Path): boolean {
  if (first === 'trigger' && at.length === 0) return second !== undefined;
  return first === 'nodes' ? second !== undefined : first === 'branches' && third === 'nodes' && fourth !== undefined;
}

export function SettingsPanel({ agent, at, faults = [], onEdit, readOnly = false }: SettingsPanelProps): ReactNode {
  const subject = objectOf(memberAt(agent, at));
  const { schema = {}, others } = subjectAt(at, subject);
  const edit = (edits: Edit[]): void => {
    if (edits.length > 0 && !readOnly) onEdit?.(edits.map((each) => moved(each, at)));
  };
  const own = faults
    .filter(({ path = [] }) => startsWith(path, at))
    .map(({ path = [], message, fix = '' }) => ({ path: path.slice(at.length), message, fix }))
    .filter(({ path }) => !liesDeeper(path, at));
  const project = useProject(
    ['tool', 'allowedTools'].some((key) => schema.properties?.[key]) || 'writePolicy' in subject,
  );
  const form: Form = {
    agent,
    at,
    subject,
    faults: own,
    readOnly,
    project,
    edit,
    reshape: (edits) => edit([...edits, ...(at.length > 1 ? rewiring(subject, edits) : [])]),
    completionsFor: (setting) => completeTemplate(() => rootsAt(agent, at, setting)),
  };
  const slot: Slot = { schema, path: [], value: subject, label: '', required: true, put: () => [] };
  const keys = keysOf(slot, others);
  const unplaced = faultsAt(form, [], keys);

  return (
    <FormContext value={form}>
      <div className="settings" key={JSON.stringify([at, String(subject.type)])}>
        {unplaced.length > 0 && (
          <Notice tone="warn">
            <Faults faults={unplaced} />
          </Notice>
        )}
        <Failure error={project.error} retry={project.retry} />
        <Settings slot={slot} keys={keys} />
      </div>
    </FormContext>
  );
}
