import { needsOf } from '../compiler/plan.ts';
import { allNodes } from '../definition/agent.ts';
import { roundUsd } from '../definition/prices.ts';
import type { Platform } from '../platform/ports.ts';
import { offsetsOf } from '../values/recurrence.ts';
import { readBundle } from '../workspace/bundles.ts';
import { usageOf } from './entries.ts';
import { listRuns, type Run } from './run.ts';
import { topSteps } from './step-list.ts';

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
const RUNS_AT_ONCE = 100;
const JOURNALS_AT_ONCE = 20;

/** What one request may read. Only a run's steps say what it cost, so that no run pays for a chart. */
export interface Bounds {
  runs: number;
  journals: number;
  steps: number;
}

const BOUNDS: Bounds = { runs: 2000, journals: 500, steps: 5000 };

type Cost = number | 'unpriced' | 'unread';

export interface Figures {
  runs: number;
  failed: number;
  medianMs: number | null;
  p95Ms: number | null;
  costUsd: number;
  unpriced: number;
  unread: number;
}

export interface Statistics {
  total: Figures;
  periods: (Figures & { from: number })[];
  /** Set if there were more runs than were read. */
  seenSince: number | undefined;
}

export interface Span {
  days: number;
  timezone: string;
}

/** Where each period begins, the present one last: 24 hours for one day, and otherwise that zone's days. */
export function periodStarts(now: number, { days, timezone }: Span): number[] {
  const offsetAt = offsetsOf(timezone);
  const [count, length] = days === 1 ? [24, HOUR_MS] : [days, DAY_MS];
  const offset = offsetAt(now);
  const latest = Math.floor((now + offset) / length) * length;
  return Array.from({ length: count }, (_, at) => {
    const reading = latest - (count - 1 - at) * length;
    return reading - (days === 1 ? offset : offsetAt(reading - offsetAt(reading)));
  });
}

/** Newest first, and one more than `most` if there are that many. */
async function runsSince(
  platform: Platform,
  organization: string,
  agent: string,
  since: number,
  most: number,
): Promise<Run[]> {
  const runs: Run[] = [];
  let cursor: string | undefined;
  do {
    const limit = Math.min(RUNS_AT_ONCE, most + 1 - runs.length);
    const page = await listRuns(platform, organization, { agent, since, cursor, limit });
    runs.push(...page.items);
    cursor = page.cursor;
  } while (cursor !== undefined && runs.length <= most);
  return runs;
}

async function mayCallModels(platform: Platform, organization: string, release: string): Promise<boolean> {
  const { agent, children } = await readBundle(platform, organization, release);
  return children !== undefined || [...allNodes(agent)].some(([, node]) => needsOf(node).includes('model'));
}

/** Of the runs that may have called a model, newest first for as far as the bounds reach. The others cost nothing. */
async function costsOf(platform: Platform, organization: string, runs: Run[], bounds: Bounds): Promise<Map<Run, Cost>> {
  const spends = new Map<string, boolean>();
  for (const release of new Set(runs.map((run) => run.release))) {
    spends.set(release, await mayCallModels(platform, organization, release));
  }
  // A retried run keeps steps from the release before.
  const spenders = runs.filter(({ release, retries }) => spends.get(release) || retries);
  const costs = new Map<Run, Cost>(spenders.map((run) => [run, 'unread']));
  const unread = spenders.slice(0, bounds.journals);
  let stepsRead = 0;
  while (unread.length > 0 && stepsRead < bounds.steps) {
    const reads = unread.splice(0, JOURNALS_AT_ONCE).map(async (run) => {
      const steps = await topSteps(platform, run);
      const usage = usageOf(steps);
      stepsRead += steps.length;
      costs.set(run, usage ? (usage.costUsd ?? 'unpriced') : 0);
    });
    await Promise.all(reads);
  }
  return costs;
}

function figuresOf(runs: Run[], costs: Map<Run, Cost>): Figures {
  const times = runs
    .flatMap(({ status, createdAt, endedAt }) => (status === 'completed' && endedAt ? endedAt - createdAt : []))
    .sort((a, b) => a - b);
  const rank = (share: number): number | null => times[Math.ceil(share * times.length) - 1] ?? null;
  const spent = runs.map((run) => costs.get(run) ?? 0);
  return {
    runs: runs.length,
    failed: runs.filter(({ status }) => status === 'failed').length,
    medianMs: rank(0.5),
    p95Ms: rank(0.95),
    costUsd: roundUsd(spent.reduce<number>((sum, cost) => sum + (typeof cost === 'number' ? cost : 0), 0)),
    unpriced: spent.filter((cost) => cost === 'unpriced').length,
    unread: spent.filter((cost) => cost === 'unread').length,
  };
}

export async function statisticsOf(
  platform: Platform,
  organization: string,
  agent: string,
  span: Span,
  bounds: Bounds = BOUNDS,
): Promise<Statistics> {
  const starts = periodStarts(platform.clock.now(), span);
  const found = await runsSince(platform, organization, agent, starts[0] as number, bounds.runs);
  const runs = found.slice(0, bounds.runs);
  const costs = await costsOf(platform, organization, runs, bounds);
  const periods = starts.map((from, at) => {
    const within = runs.filter(({ createdAt }) => createdAt >= from && createdAt < (starts[at + 1] ?? Infinity));
    return { from, ...figuresOf(within, costs) };
  });
  const seenSince = found.length > runs.length ? runs.at(-1)?.createdAt : undefined;
  return { total: figuresOf(runs, costs), periods, seenSince };
}
