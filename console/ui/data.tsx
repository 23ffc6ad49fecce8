import { Fragment, type ReactNode, useMemo, useState } from 'react';
import { stringifyJson } from '../../shared/values/json.ts';
import { Button, CopyButton } from './button.tsx';

/** A browser takes seconds to lay out megabytes of text. */
const SHOWN_AT_FIRST = 20_000;

/** A string as it is, and any other value as JSON. */
export function Data({ label, value }: { label: string; value: unknown }): ReactNode {
  const text = useMemo(() => (typeof value === 'string' ? value : stringifyJson(value, 2)), [value]);
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  return (
    <figure className="data" aria-label={label}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>{text.slice(0, shown)}</pre>
      <CopyButton text={text} label={`Copy: ${label}`} />
      {text.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown * 5)}>
          Show more of {text.length.toLocaleString()} characters
        </Button>
      )}
    </figure>
  );
}

/** A fact with nothing to say is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  const facts = Object.entries(of).filter(([, value]) => value !== undefined && value !== null && value !== false);
  return (
    <dl className="facts">
      {facts.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
