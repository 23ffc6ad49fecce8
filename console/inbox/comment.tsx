import type { ReactNode } from 'react';
import { Field } from '../ui/field.tsx';

export function Comment({ value, onChange }: { value: string; onChange(text: string): void }): ReactNode {
  return (
    <Field label="Comment (optional)">
      {(control) => <textarea {...control} rows={2} value={value} onChange={({ target }) => onChange(target.value)} />}
    </Field>
  );
}
