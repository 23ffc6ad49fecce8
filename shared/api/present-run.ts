import { allNodes } from '../definition/agent.ts';
import type { Platform } from '../platform/ports.ts';
import { type StepEntry, usageOf } from '../runs/entries.ts';
import { isOpen, type Run } from '../runs/run.ts';
import { listSteps } from '../runs/step-list.ts';
import { resumesAt } from '../waits/resumes-at.ts';
import { listOpenWaits, type Wait } from '../waits/wait.ts';
import { readBundle } from '../workspace/bundles.ts';
import { type Packed, unpack } from '../workspace/packed.ts';
import { presentWait } from './present-wait.ts';
import {
  isoTime,
  MAX_CARRIED_BYTES,
  type RunSummaryView,
  type RunView,
  type StepDetailView,
  type StepView,
} from './views.ts';

/** For the large outputs of one page together, so that it fits a Lambda's answer beside the run's own output. */
const PAGE_OUTPUT_BYTES = 512 * 1024;
const MAX_WAITS = 200;

export function presentSummary({
  id,
  agent,
  version,
  status,
  error,
  createdAt,
  endedAt,
  parents,
}: Run): RunSummaryView {
  const times = { createdAt: isoTime(createdAt), endedAt: endedAt === undefined ? null : isoTime(endedAt) };
  return { id, agent, version, status, parentRunId: parents?.at(-1)?.run, error: error ?? null, ...times };
}

export const presentRetries = (run: Run): RunView['retries'] =>
  run.retries?.map(({ at, error, ...retry }) => ({
    at: isoTime(at),
    ...retry,
    error: error && { ...error },
  }));

export const inputOf = (entry: StepEntry): Packed => (entry.status === 'completed' && entry.input) || { value: null };

/** Takes what it shows out of `room`. */
async function presentOutput(
  { blobs }: Platform,
  output: Packed,
  room: { bytes: number },
): Promise<Pick<StepView, 'output' | 'outputBytes'>> {
  const bytes = 'blob' in output ? output.bytes : 0;
  if (bytes > room.bytes) return { output: null, outputBytes: bytes };
  room.bytes -= bytes;
  return { output: await unpack(blobs, output) };
}

async function presentStep(platform: Platform, entry: StepEntry, room: { bytes: number }): Promise<StepView> {
  const { node, path, type, status, exit = null, model, usage, scripted, replied, logs, childRuns, repeatOf } = entry;
  const times = { startedAt: isoTime(entry.startedAt), endedAt: isoTime(entry.endedAt) };
  const view = {
    node,
    path,
    type,
    status,
    exit,
    output: null,
    ...times,
    model,
    usage,
    scripted,
    replied,
    logs,
    childRuns,
    repeatOf,
  };
  if (entry.status === 'failed') return { ...view, error: { code: entry.error.code, message: entry.error.message } };
  return {
    ...view,
    ...(await presentOutput(platform, entry.output, room)),
    files: entry.files,
    flag: entry.flag,
    script: entry.script && (await unpack(platform.blobs, entry.script)),
  };
}

async function waitingSteps(platform: Platform, run: Run, waits: Wait[]): Promise<StepView[]> {
  if (waits.length === 0) return [];
  const { agent } = await readBundle(platform, run.organization, run.release);
  const types = new Map([...allNodes(agent)].map(([id, { type }]) => [id, type]));
  const steps = new Map<string, StepView>();
  for (const wait of waits) {
    const { path } = wait.parents?.find((parent) => parent.run === run.id) ?? wait;
    const node = path.slice(path.lastIndexOf('.') + 1);
    const times = { startedAt: isoTime(wait.openedAt), endedAt: null };
    const type = types.get(node) ?? wait.kind;
    if (!steps.has(path)) steps.set(path, { node, path, type, status: 'waiting', exit: null, output: null, ...times });
  }
  return [...steps.values()];
}

export async function presentRun(platform: Platform, run: Run, cursor?: string): Promise<RunView> {
  const [page, { items: waits }] = await Promise.all([
    listSteps(platform, run, cursor),
    isOpen(run) ? listOpenWaits(platform, run.organization, { run: run.id, limit: MAX_WAITS }) : { items: [] },
  ]);
  const timed = run.status === 'waiting' && waits.length === 0;
  const room = { bytes: PAGE_OUTPUT_BYTES };
  const finished = await Promise.all(page.items.map((entry) => presentStep(platform, entry, room)));
  return {
    ...presentSummary(run),
    release: run.release,
    retries: presentRetries(run),
    uncertainWrites: run.uncertainWrites,
    // Later pages do not repeat a large one.
    ...(await presentOutput(platform, run.output ?? { value: null }, { bytes: cursor ? 0 : MAX_CARRIED_BYTES })),
    steps: page.cursor ? finished : [...finished, ...(await waitingSteps(platform, run, waits))],
    stepsCursor: page.cursor ?? null,
    waits: await Promise.all(waits.map((wait) => presentWait(platform, wait, 'listed'))),
    resumesAt: timed && !(cursor && page.cursor) ? isoTime(await resumesAt(platform, run)) : undefined,
    usage: usageOf(page.top) ?? {},
  };
}

/** An input or output of more than `inline` bytes is left out. */
export async function presentStepDetail(
  platform: Platform,
  entry: StepEntry,
  inline?: number,
): Promise<StepDetailView> {
  const room = (): { bytes: number } => ({ bytes: inline ?? MAX_CARRIED_BYTES });
  const details = entry.status === 'failed' ? entry.error.details : undefined;
  const input = await presentOutput(platform, inputOf(entry), { bytes: inline ?? Infinity });
  return {
    ...(await presentStep(platform, entry, room())),
    input: input.output,
    inputBytes: input.outputBytes,
    errorDetails: details && ((await presentOutput(platform, details, room())).output ?? undefined),
  };
}
