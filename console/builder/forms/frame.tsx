import { type ReactNode, useId } from 'react';
import type { Path } from '../../../shared/definition/fault.ts';
import { faultsAt, type PlacedFault, type Slot, useForm } from './form.ts';
import { Prose } from './words.tsx';

export interface Labelled {
  id: string;
  'aria-describedby': string;
  'aria-invalid': true | undefined;
  'aria-required': true | undefined;
}

export interface ControlProps {
  slot: Slot;
  /** Buttons for the end of its heading. */
  tools?: ReactNode;
}

export function FaultText({ message, fix }: PlacedFault): ReactNode {
  return <Prose text={[/[.?]$/.test(message) ? message : `${message}.`, fix].join(' ').trim()} />;
}

export function Faults({ faults, className }: { faults: PlacedFault[]; className?: string }): ReactNode {
  return [...new Map(faults.map((fault) => [fault.message, fault]))].map(([message, fault]) => (
    <p key={message} className={className}>
      <FaultText {...fault} />
    </p>
  ));
}

/** Beside a label, the key that the validator names would only puzzle. */
const inPlace = (fault: PlacedFault): PlacedFault =>
  /^`\w+` is missing$/.test(fault.message) && fault.fix === 'Add it.' ? { message: 'Fill this in' } : fault;

function Notes({ id, hint, faults }: { id: string; hint: string | undefined; faults: PlacedFault[] }): ReactNode {
  return (
    <div id={id} className="setting-notes">
      <Faults faults={faults} className="fault" />
      {hint && (
        <p className="soft">
          <Prose text={hint} />
        </p>
      )}
    </div>
  );
}

interface FrameProps extends ControlProps {
  /** Why what is typed has not been taken. */
  problem?: string;
  aside?: string;
  children(control: Labelled): ReactNode;
}

/** One control with its label, hint and faults. */
export function Frame({ slot, tools, problem, aside, children }: FrameProps): ReactNode {
  const id = useId();
  const found = faultsAt(useForm(), slot.path);
  const faults = problem
    ? [{ message: problem }]
    : found.map((fault) => (fault.path?.length === slot.path.length ? inPlace(fault) : fault));
  const required = slot.required && !slot.bare;
  return (
    <div className="setting" data-setting={slot.path.join('.')}>
      <div className={slot.bare ? 'unseen' : 'setting-head'}>
        {/* A label does not focus an editor by itself. */}
        <label htmlFor={id} onPointerUp={() => document.getElementById(id)?.focus()}>
          {slot.label}
        </label>
        <span className="soft">{aside ?? (required && slot.value === undefined ? 'required' : '')}</span>
        {!slot.bare && tools}
      </div>
      {children({
        id,
        'aria-describedby': `${id}-notes`,
        'aria-invalid': faults.length > 0 || undefined,
        'aria-required': required || undefined,
      })}
      <Notes id={`${id}-notes`} hint={slot.bare ? undefined : slot.schema.description} faults={faults} />
    </div>
  );
}

interface GroupProps extends ControlProps {
  /** The keys inside whose controls show their own faults. */
  shown: readonly Path[number][];
  children: ReactNode;
}

/** Several controls under one heading. */
export function Group({ slot, tools, shown, children }: GroupProps): ReactNode {
  const id = useId();
  const faults = faultsAt(useForm(), slot.path, shown);
  return (
    <fieldset className="setting" data-setting={slot.path.join('.')} aria-label={slot.label} aria-describedby={id}>
      {!slot.bare && (
        <div className="setting-head">
          <strong>{slot.label}</strong>
          <span className="soft">{slot.required && slot.value === undefined ? 'required' : ''}</span>
          {tools}
        </div>
      )}
      <Notes id={id} hint={slot.bare ? undefined : slot.schema.description} faults={faults} />
      {children}
    </fieldset>
  );
}
