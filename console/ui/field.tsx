import { type ReactNode, useId } from 'react';

export interface ControlProps {
  id: string;
  'aria-describedby': string | undefined;
  'aria-invalid': true | undefined;
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  fault?: ReactNode;
  /** Spread what it is given on the control. */
  children(control: ControlProps): ReactNode;
}

export function Field({ label, hint, fault, children }: FieldProps): ReactNode {
  const id = useId();
  const note = fault ?? hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': fault ? true : undefined })}
      {note && (
        <p id={`${id}-note`} className={fault ? 'fault' : 'soft'}>
          {note}
        </p>
      )}
    </div>
  );
}
