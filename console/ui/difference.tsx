import './difference.css';
import { structuredPatch } from 'diff';
import { Fragment, type ReactNode, useMemo, useState } from 'react';
import { gistOf, legible } from '../../shared/values/wait-text.ts';
import { Button } from './button.tsx';

const CONTEXT = 3;
const SHOWN_AT_FIRST = 1000;

/** The search takes the square of this. Past it, the texts show as one replaced by the other. */
const MAX_CHANGED_LINES = 2000;

interface Line {
  sign: string;
  text: string;
  before: number | undefined;
  after: number | undefined;
  /** Stands for the unchanged lines that are left out above it. */
  gap: string | undefined;
}

const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/));

/** The lines that one is indented under, outermost first: in an agent, they name its node. */
function headingsOver(lines: string[], at: number): string[] {
  const headings: string[] = [];
  let depth = Infinity;
  for (let above = at; above >= 0 && depth > 0; above--) {
    const line = lines[above] ?? '';
    const indent = line.search(/\S/);
    if (indent === -1 || indent >= depth) continue;
    if (above < at) headings.unshift(gistOf(legible(line), 40));
    depth = indent;
  }
  return headings;
}

function compare(before: string, after: string, context: number): Line[] {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const whole = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');
  const options = { context, maxEditLength: MAX_CHANGED_LINES };
  const hunks = structuredPatch('', '', whole(old), whole(fresh), '', '', options)?.hunks ?? [
    { oldStart: 1, newStart: 1, lines: [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)] },
  ];
  let next = 1;
  return hunks.flatMap(({ oldStart, newStart, lines }) => {
    const gap =
      oldStart > next ? [`${oldStart - next} unchanged`, ...headingsOver(old, oldStart - 1)].join(' › ') : undefined;
    let nextAfter = newStart;
    next = oldStart;
    return lines.map((line, at) => ({
      sign: line.charAt(0),
      text: legible(line.slice(1)),
      before: line.startsWith('+') ? undefined : next++,
      after: line.startsWith('-') ? undefined : nextAfter++,
      gap: at === 0 ? gap : undefined,
    }));
  });
}

function Row({ sign, text, before, after }: Line): ReactNode {
  const Text = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'span';
  return (
    <div className={`line ${sign === '+' ? 'good' : sign === '-' ? 'bad' : ''}`}>
      <span className="number roomy">{before}</span>
      <span className="number roomy">{after}</span>
      <span className="sign">{sign}</span>
      <Text>{text}</Text>
    </div>
  );
}

export function Difference({ before, after, label }: { before: string; after: string; label: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  const lines = useMemo(() => compare(before, after, whole ? before.length : CONTEXT), [before, after, whole]);
  if (lines.length === 0) return <p className="soft">No line differs.</p>;
  const count = (wanted: string): number => lines.filter(({ sign }) => sign === wanted).length;
  return (
    <figure className="difference" aria-label={label}>
      <div className="row">
        <span className="tally good">{count('+')} added</span>
        <span className="tally bad">{count('-')} removed</span>
        <Button look="quiet" className="end" aria-pressed={whole} onClick={() => setWhole(!whole)}>
          Show every line
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="lines mono" tabIndex={0}>
        {lines.slice(0, shown).map((line) => (
          <Fragment key={`${line.before} ${line.after}`}>
            {line.gap && <p className="gap">{line.gap}</p>}
            <Row {...line} />
          </Fragment>
        ))}
      </div>
      {lines.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown * 5)}>
          Show more of {lines.length.toLocaleString()} lines
        </Button>
      )}
    </figure>
  );
}
