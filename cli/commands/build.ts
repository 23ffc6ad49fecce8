import { createInterface } from 'node:readline/promises';
import { structuredPatch } from 'diff';
import { describeEffort, describeProgress, proposalIn } from '../../shared/api/building/events.ts';
import type { ExchangeView, ProposalView } from '../../shared/api/building/views.ts';
import type { DraftSummaryView, DraftView } from '../../shared/api/draft-views.ts';
import { normalText } from '../../shared/definition/source.ts';
import { type Client, route } from '../clients/client.ts';
import { withClient } from '../clients/connect.ts';
import { type CommonOptions, EXIT, note, type Result } from '../output.ts';

type BuildOptions = CommonOptions & { agent?: string; yes?: boolean; credentialId?: string; model?: string };

interface Proposed {
  /** Undefined for a new agent. */
  before: DraftView | undefined;
  proposal: ProposalView;
}

const hasTerminal = ({ json }: BuildOptions): boolean => !json && process.stdin.isTTY && process.stderr.isTTY;

/** Ctrl-C and Ctrl-D are no answer. */
async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(question).catch(() => ''), closed]);
  terminal.close();
  return answer.trim();
}

async function readDraft(client: Client, agent: string | undefined): Promise<DraftView | undefined> {
  const { items } = await client.listAll<DraftSummaryView>('/v1/drafts');
  const found = items.find((item) => item.agent === agent);
  return found && client.call<DraftView>('GET', route`/v1/drafts/${found.agent}`);
}

/** The data folder is held only while the model works, not while the person thinks. */
function propose(options: BuildOptions, request: string, earlier: ExchangeView[]): Promise<Proposed> {
  const { agent, credentialId, model } = options;
  return withClient(options, 'editDrafts', async (client) => {
    const before = await readDraft(client, agent);
    const wish = { agent, text: before?.text, request, earlier, credentialId, model };
    let told = 0;
    const proposal = await proposalIn(await client.stream('/v1/drafts-proposals', wish), (progress) => {
      if (progress.attempt > told) note(describeProgress(progress));
      told = progress.attempt;
    });
    return { before, proposal };
  });
}

/** Goes on for as long as the model asks and the person answers. */
async function converse(options: BuildOptions, request: string, earlier: ExchangeView[] = []): Promise<Proposed> {
  const proposed = await propose(options, request, earlier);
  const { outcome, reply, attempts } = proposed.proposal;
  if (outcome !== 'question' || !hasTerminal(options)) return proposed;
  note(...reply.split('\n'), effortOf(proposed.proposal));
  const answer = await ask('> ');
  const exchange = { request, reply, attempts: attempts.length, accepted: false };
  return answer ? converse(options, answer, [...earlier, exchange]) : proposed;
}

const effortOf = (proposal: ProposalView): string => describeEffort(proposal, (usd) => `$${usd.toFixed(4)}`);

function differenceOf(file: string, before: string, after: string): string[] {
  const { hunks } = structuredPatch(file, file, normalText(before), normalText(after), '', '', { context: 3 });
  return [
    `--- ${before ? file : '/dev/null'}`,
    `+++ ${file}`,
    ...hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldLines === 0 ? oldStart - 1 : oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ]),
  ];
}

function summaryOf(proposal: ProposalView): string[] {
  const { reply, attempts, cautions } = proposal;
  const listed = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [heading, ...lines.map((line) => `  - ${line}`)] : [];
  return [
    ...attempts.flatMap(({ faults }, at) => listed(`Faults of attempt ${at + 1}:`, faults)),
    ...reply.split('\n'),
    effortOf(proposal),
    ...listed('Check before you use it:', cautions),
  ];
}

export async function build(options: BuildOptions, request: string): Promise<Result> {
  const { before, proposal } = await converse(options, request);
  const { outcome, draft } = proposal;
  if (!draft) {
    const json = { ...proposal, saved: false };
    if (outcome !== 'question')
      return { json, lines: summaryOf(proposal), exit: outcome === 'unchanged' ? EXIT.success : EXIT.failure };
    const lines = [...summaryOf(proposal), 'Run it again, with the answer in the description.'];
    return { json, lines: hasTerminal(options) ? ['Nothing is saved.'] : lines, exit: EXIT.waiting };
  }
  const file = before?.file ?? `agents/${draft.agent}.yaml`;
  const difference = differenceOf(file, before?.text ?? '', draft.text);
  const shown = [...summaryOf(proposal), '', ...difference, ''];
  const asks = !options.yes && hasTerminal(options);
  if (asks) note(...shown);
  const saved = asks ? /^y(es)?$/i.test(await ask(`Save ${file}? [y/N] `)) : options.yes === true;
  if (saved) {
    const body = { text: draft.text, revision: before?.revision ?? null };
    await withClient(options, 'editDrafts', (client) => client.call('PUT', route`/v1/drafts/${draft.agent}`, { body }));
  }
  const closing = saved
    ? `Saved ${file}. It is not released.`
    : `Nothing is saved.${asks ? '' : ' Add --yes to save.'}`;
  return {
    json: { ...proposal, file, difference: difference.join('\n'), saved },
    lines: [...(asks ? [] : shown), closing],
  };
}
