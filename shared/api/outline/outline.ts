import type { Agent } from '../../definition/agent.ts';
import type { Platform } from '../../platform/ports.ts';
import { pathsAround, type StepEntry, stepKey, usageOf } from '../../runs/entries.ts';
import type { Run } from '../../runs/run.ts';
import { inOrder, topSteps } from '../../runs/step-list.ts';
import { Refusal } from '../../values/errors.ts';
import { nodeAt } from '../../worker/retry/paths.ts';
import { readBundle } from '../../workspace/bundles.ts';
import type { Packed } from '../../workspace/packed.ts';
import { readMany } from '../../workspace/records.ts';
import { presentRetries, presentSummary } from '../present-run.ts';
import { isoTime } from '../views.ts';
import { type ItemQuery, indexIn, measure, pageOfItems, readBranches, readItems } from './items.ts';
import { addPending, finishedLine, followExits, lookAt, type Occurrence, type Sight } from './lines.ts';
import type { ItemsView, OutlineView, StepLineView } from './views.ts';

const ofUnfinished = ({ status }: Pick<Run, 'status'>): Occurrence['status'] =>
  status === 'running' || status === 'waiting' ? status : 'cancelled';

const bytesOf = (packed: Packed<unknown> | undefined): number | undefined =>
  packed && 'blob' in packed ? packed.bytes : undefined;

interface Survey {
  sight: Sight;
  agent: Agent;
  /** A path that the reader has chosen. */
  at: string | undefined;
}

/** Of a loop, one item: the one that was chosen, that failed it or that waits, or else the latest. */
async function stepsInside(survey: Survey, line: StepLineView): Promise<StepLineView[]> {
  const { sight, agent, at } = survey;
  const { path } = line;
  const node = nodeAt(agent, path);
  if (!node?.scopes) return [];
  const extent = await measure(sight, node, path, ofUnfinished(line));
  const { begun, count } = extent;
  const wanted = [at, line.error?.message, ...sight.waits.map((wait) => wait.path)].map((text) => indexIn(path, text));
  const shown = wanted.find((index) => index !== undefined) ?? Math.max(0, begun - 1);
  if (node.type !== 'parallel') line.items = { begun, count, shown };
  const items = await (line.items ? readItems(sight, extent, [shown]) : readBranches(sight, extent));
  const steps = items.flatMap((item) => item.steps);
  return [...steps, ...(await allInside(survey, steps))];
}

const allInside = async (survey: Survey, lines: StepLineView[]): Promise<StepLineView[]> =>
  (await Promise.all(lines.map((line) => stepsInside(survey, line)))).flat();

/** What it reads depends on the agent's size, and hardly on the run's. */
export async function presentOutline(platform: Platform, run: Run, at: string | undefined): Promise<OutlineView> {
  const [sight, top, { agent }] = await Promise.all([
    lookAt(platform, run),
    topSteps(platform, run),
    readBundle(platform, run.organization, run.release),
  ]);
  top.sort((a, b) => a.epoch - b.epoch || inOrder(a, b));
  const entries = new Map(top.map((entry) => [entry.path, entry]));
  const unfinished = followExits(sight, { scope: agent, prefix: '', status: ofUnfinished(run) }, entries)
    .filter(({ endedAt }) => endedAt === null)
    .map((line) => ({ ...line, startedAt: line.startedAt ?? isoTime(run.createdAt) }));
  await addPending(sight, unfinished);
  // A retry on a changed agent may have left steps that its exits no longer lead to.
  const steps = [...top.map(finishedLine), ...unfinished];
  return {
    ...presentSummary(run),
    release: run.release,
    parentPath: run.parents?.at(-1)?.path,
    startedBy: run.actor?.email,
    retries: presentRetries(run),
    uncertainWrites: run.uncertainWrites,
    inputBytes: bytesOf(run.trigger),
    outputBytes: bytesOf(run.output),
    usage: usageOf(top) ?? {},
    steps,
    inside: await allInside({ sight, agent, at }, steps),
    waits: sight.waits,
    moreWaits: sight.moreWaits,
  };
}

export async function presentItems(platform: Platform, run: Run, path: string, query: ItemQuery): Promise<ItemsView> {
  const { agent } = await readBundle(platform, run.organization, run.release);
  const node = nodeAt(agent, path);
  if (!node?.scopes) throw new Refusal('not_found', `This run has no loop or \`parallel\` at "${path}".`);
  const around = pathsAround(path).map((each) => stepKey(run, each));
  const [sight, ends] = await Promise.all([lookAt(platform, run), readMany<StepEntry>(platform.table, around)]);
  const status = ends.some(Boolean) ? 'cancelled' : ofUnfinished(run);
  return pageOfItems(sight, await measure(sight, node, path, status), query);
}
