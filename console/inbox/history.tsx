import type { ReactNode } from 'react';
import type { WaitView } from '../../shared/api/views.ts';
import { type JsonObject, stringifyJson } from '../../shared/values/json.ts';
import { legible } from '../../shared/values/wait-text.ts';
import { Time } from '../ui/format.tsx';
import { outcomeText, voteText } from './looks.tsx';

type Entry = NonNullable<WaitView['history']>[number];

function editText({ by, before, after }: Entry): string {
  if (!after) return `${by} changed the data`;
  const changes = Object.entries(after as JsonObject).map(
    ([key, value]) => `${key} from ${stringifyJson((before as JsonObject)[key])} to ${stringifyJson(value)}`,
  );
  return `${by} changed ${changes.join(', and ')}`;
}

const TEXTS: Record<Entry['event'], (entry: Entry) => string> = {
  opened: ({ approvers = [] }) => (approvers.length > 0 ? `Opened for ${approvers.join(', ')}` : 'Opened'),
  mailed: ({ to }) => `Mailed to ${to}`,
  reminded: ({ to }) => `Reminded ${to}`,
  viewed: ({ by, via }) => `${by} looked at it${via === 'link' ? ', through their link' : ''}`,
  signed_in: ({ by }) => `${by} signed in`,
  edited: editText,
  voted: ({ by, decision, comment }) => `${by} ${voteText(decision)}${comment ? `: “${comment}”` : ''}`,
  reassigned: ({ by, from, to }) => `${by} handed ${by === from ? 'it' : `the place of ${from}`} to ${to}`,
  refused: ({ by, attempt, reason }) => `${by} was refused (${attempt}): ${reason}`,
  truncated: ({ by, reason }) => `${by}: ${reason}`,
  closed: ({ outcome }) => `Closed: ${outcomeText(outcome)}`,
};

/** An edit's values come with the data, so only `shown` has them. */
export function History({ latest, shown = [] }: { latest: Entry[]; shown: Entry[] | undefined }): ReactNode {
  const edits = shown.filter(({ event }) => event === 'edited');
  const entries = latest.map((entry) => (entry.event === 'edited' && edits.shift()) || entry);
  return (
    <details>
      <summary>History</summary>
      <ol className="wait-list">
        {entries.map((entry, at) => (
          <li key={at}>
            <span className="text">{legible(TEXTS[entry.event](entry))}</span>
            <Time iso={entry.at} />
          </li>
        ))}
      </ol>
    </details>
  );
}
