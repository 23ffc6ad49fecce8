import type { WaitView } from '../shared/api/views.ts';
import { stringifyJson } from '../shared/values/json.ts';
import { legible, rowsOf } from '../shared/values/wait-text.ts';
import { shorten, table } from './output.ts';

type HistoryView = NonNullable<WaitView['history']>[number];

const DETAIL_LENGTH = 300;

function detailOf(entry: HistoryView): string {
  const { event, approvers = [], from, to, before, after, decision, comment, attempt, reason, outcome } = entry;
  if (event === 'opened') return `asks ${approvers.join(', ')}`;
  if (event === 'edited') return `${stringifyJson(before)} to ${stringifyJson(after)}`;
  if (event === 'reassigned') return `from ${from} to ${to}`;
  return [decision ?? attempt ?? outcome, comment ?? reason].filter(Boolean).join(': ');
}

const indented = (text: string): string[] => text.split(/\r\n?|\n/).map((line) => `    ${line}`);

/** The data is shown whole, since this counts as having seen it. */
export function waitReport(wait: WaitView): string[] {
  const { id, kind, status, editable, history = [] } = wait;
  const events = history.map((entry) => {
    const { at, event, by, to = '', via = '', dataHash = '' } = entry;
    return [at, event, by ?? to, via, dataHash.slice(0, 8), shorten(legible(detailOf(entry)), DETAIL_LENGTH)];
  });
  return [
    `${id}: ${kind}, ${status} (${wait.agent}, step ${wait.path} of ${wait.runId})`,
    ...indented(legible(wait.description)),
    `Asks ${wait.quorum} of ${wait.approvers.join(', ')}${wait.expiresAt ? `, until ${wait.expiresAt}` : ''}`,
    `Data ${wait.dataHash}${editable.length > 0 ? ` (editable: ${editable.join(', ')})` : ''}`,
    ...rowsOf(wait.data).flatMap(({ label, text }) => indented(`${label}: ${text.replaceAll('\n', '\n  ')}`)),
    '',
    ...table(['WHEN', 'EVENT', 'WHO', 'VIA', 'DATA', 'DETAIL'], events, 'No history.'),
  ];
}
