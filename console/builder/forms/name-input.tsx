import { type ComponentProps, type ReactNode, useId } from 'react';
import { useForm } from './form.ts';
import type { Schema } from './schema.ts';
import { useRenaming } from './use-renaming.ts';

interface NameInputProps extends ComponentProps<'input'> {
  name: string;
  schema: Schema | undefined;
  taken: readonly string[];
  onRename(name: string): void;
}

export function NameInput({ name, schema, taken, onRename, ...rest }: NameInputProps): ReactNode {
  const { readOnly } = useForm();
  const id = useId();
  function problemOf(text: string): string | undefined {
    if (text === '') return 'Type a name.';
    if (taken.includes(text) || text === '__proto__') return 'This name is taken.';
    if (schema?.pattern && !new RegExp(schema.pattern).test(text)) {
      return 'Use letters, digits, "_" and "-", and start with a letter.';
    }
  }
  const { problem, input } = useRenaming(name, problemOf, onRename);

  return (
    <div className="setting-name">
      <input
        {...rest}
        {...(problem && { 'aria-invalid': true, 'aria-describedby': id })}
        className="mono"
        autoComplete="off"
        spellCheck={false}
        readOnly={readOnly}
        {...input}
      />
      {problem && (
        <p id={id} className="fault">
          {problem}
        </p>
      )}
    </div>
  );
}
