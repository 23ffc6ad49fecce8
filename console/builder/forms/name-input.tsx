import { type ComponentProps, type ReactNode, useId, useState } from 'react';
import { useForm } from './form.ts';
import type { Schema } from './schema.ts';

interface NameInputProps extends ComponentProps<'input'> {
  name: string;
  schema: Schema | undefined;
  taken: readonly string[];
  onRename(name: string): void;
}

/** Renames on Enter or on leaving, since the names passed through while typing may be those of others. */
export function NameInput({ name, schema, taken, onRename, ...rest }: NameInputProps): ReactNode {
  const { readOnly } = useForm();
  const id = useId();
  const [typed, setTyped] = useState<{ over: string; text: string }>();
  if (typed && typed.over !== name) setTyped(undefined);
  const text = typed?.text ?? name;

  function problemOf(): string | undefined {
    if (text === name) return undefined;
    if (text === '') return 'Type a name.';
    if (taken.includes(text) || text === '__proto__') return 'This name is taken.';
    if (schema?.pattern && !new RegExp(schema.pattern).test(text)) {
      return 'Use letters, digits, "_" and "-", and start with a letter.';
    }
  }
  const problem = problemOf();
  const finish = (): void => (text === name || problem ? undefined : onRename(text));

  return (
    <div className="setting-name">
      <input
        {...rest}
        {...(problem && { 'aria-invalid': true, 'aria-describedby': id })}
        className="mono"
        autoComplete="off"
        spellCheck={false}
        value={text}
        readOnly={readOnly}
        onChange={({ target }) => setTyped({ over: name, text: target.value })}
        onBlur={finish}
        onKeyDown={({ key }) => (key === 'Enter' ? finish() : key === 'Escape' && setTyped(undefined))}
      />
      {problem && (
        <p id={id} className="fault">
          {problem}
        </p>
      )}
    </div>
  );
}
