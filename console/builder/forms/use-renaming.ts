import { type ComponentProps, useState } from 'react';

interface Renaming {
  problem: string | undefined;
  input: Pick<ComponentProps<'input'>, 'value' | 'onChange' | 'onBlur' | 'onKeyDown'>;
}

/** Renames on Enter or on leaving, since the names passed through while typing may be those of others. */
export function useRenaming(
  name: string,
  problemOf: (wanted: string) => string | undefined,
  onRename: (name: string) => void,
): Renaming {
  const [typed, setTyped] = useState<{ over: string; text: string }>();
  if (typed && typed.over !== name) setTyped(undefined);
  const wanted = typed?.text.trim() ?? name;
  const problem = wanted === name ? undefined : problemOf(wanted);
  const finish = (): void => (wanted === name || problem ? undefined : onRename(wanted));
  return {
    problem,
    input: {
      value: typed?.text ?? name,
      onChange: ({ target }) => setTyped({ over: name, text: target.value }),
      onBlur: finish,
      onKeyDown: ({ key }) => (key === 'Enter' ? finish() : key === 'Escape' && setTyped(undefined)),
    },
  };
}
