import type { WaitView } from '../../shared/api/views.ts';
import type { CaseEvent } from '../../shared/definition/test-case.ts';
import { readRun } from '../../shared/runs/run.ts';
import { durationMs } from '../../shared/values/duration.ts';
import { route } from '../clients/client.ts';
import type { Bench } from './bench.ts';
import { matches } from './pattern.ts';
import { namesOf, type StepNames } from './step-names.ts';
import { advance, openWaits } from './time.ts';

const WAIT_KINDS = { approve: 'approval', reject: 'approval', answer: 'question', resolve: 'unknown_write' } as const;
type Verb = keyof typeof WAIT_KINDS;

export type NamedWait = WaitView & { names: StepNames };

/** In the order of their steps, since waits that open at one instant have no other. */
export async function namedWaits(bench: Bench): Promise<NamedWait[]> {
  const { organization } = bench.config;
  const named = (await openWaits(bench)).map(async (wait) => {
    const run = await readRun(bench.host.backend, { organization, id: wait.runId });
    return { ...wait, names: namesOf(run, wait.path) };
  });
  return (await Promise.all(named)).sort((a, b) => a.names[0].localeCompare(b.names[0], 'en', { numeric: true }));
}

async function decide(bench: Bench, verb: Verb, event: CaseEvent): Promise<void> {
  const step = event[verb] ?? '';
  const waits = await bench.observe(() => namedWaits(bench));
  const fitting = waits.filter(
    ({ kind, names, data }) =>
      kind === WAIT_KINDS[verb] && names.includes(step) && matches(event.data ?? { $any: true }, data),
  );
  const wait = fitting.find(({ names }) => names[0] === step) ?? fitting[0];
  if (!wait) {
    const open = waits.map(({ kind, names }) => `${names[0]} (${kind})`).join(', ');
    throw new Error(
      `No ${WAIT_KINDS[verb]} is open at ${step}${event.data ? ' with that data' : ''}. ${open ? `Open: ${open}.` : 'No wait is open.'}`,
    );
  }
  const owner = bench.config.members.find(({ role }) => role === 'owner')?.email;
  const asked = wait.approvers.find((person) => !wait.votes.some(({ by }) => by === person));
  const { as = verb === 'resolve' ? owner : asked, edits, comment, decision, result } = event;
  // Each person decides about the data as it is now, with the edits of those before them.
  const dataHash = wait.kind === 'approval' ? wait.dataHash : undefined;
  const body = { edits, comment, decision, result, answer: event.with, dataHash };
  await bench.client.call('POST', route`/v1/waits/${wait.id}/${verb}`, { body, as });
}

/** Does what a person or the clock does, through the API. */
export async function act(bench: Bench, runId: string, event: CaseEvent): Promise<void> {
  const { as, from } = event;
  if (event.advance) await advance(bench, durationMs(event.advance));
  if (event.cancel) await bench.client.call('POST', route`/v1/runs/${runId}/cancel`, { as });
  if (event.retry) await bench.client.call('POST', route`/v1/runs/${runId}/retry`, { body: { from }, as });
  for (const verb of Object.keys(WAIT_KINDS) as Verb[]) if (event[verb]) await decide(bench, verb, event);
}
