import type { AgentNode, Scope } from '../../definition/agent.ts';
import type { Platform } from '../../platform/ports.ts';
import { type ChildRecord, childKey } from '../../runs/children.ts';
import { effectKey, type StepEntry, stepKey } from '../../runs/entries.ts';
import { isOpen, type Run } from '../../runs/run.ts';
import { listOpenWaits } from '../../waits/wait.ts';
import { derivedId } from '../../workspace/ids.ts';
import { readMany } from '../../workspace/records.ts';
import { isoTime } from '../views.ts';
import type { OutlineView, StepLineView } from './views.ts';

const MAX_WAITS = 100;

/** One look at a run. */
export interface Sight extends Pick<OutlineView, 'waits' | 'moreWaits'> {
  platform: Platform;
  run: Run;
}

export async function lookAt(platform: Platform, run: Run): Promise<Sight> {
  const query = { run: run.id, limit: MAX_WAITS };
  const page = isOpen(run) ? await listOpenWaits(platform, run.organization, query) : undefined;
  const waits = (page?.items ?? []).map(({ id, kind, path, parents }) => ({
    id,
    kind,
    path: parents?.find((parent) => parent.run === run.id)?.path ?? path,
  }));
  return { platform, run, waits, moreWaits: page?.cursor !== undefined };
}

export function finishedLine(entry: StepEntry): StepLineView {
  const { node, path, type, status, exit = null, usage, childRuns } = entry;
  const error = entry.status === 'failed' ? { code: entry.error.code, message: entry.error.message } : undefined;
  const times = { startedAt: isoTime(entry.startedAt), endedAt: isoTime(entry.endedAt) };
  return { node, path, type, status, exit, usage, childRuns, error, ...times };
}

/** One occurrence of a scope. */
export interface Occurrence {
  scope: Scope;
  prefix: string;
  /** What its unfinished step is, unless that has a wait or a timer of its own. */
  status: 'running' | 'waiting' | 'cancelled';
}

/** The journal holds finished steps alone. The exits that they took lead to the one that is not. */
export function followExits(
  { waits }: Sight,
  { scope, prefix, status }: Occurrence,
  entries: ReadonlyMap<string, StepEntry>,
): StepLineView[] {
  const lines: StepLineView[] = [];
  for (let id: string | undefined = scope.start; id !== undefined; ) {
    const { type, next } = scope.nodes[id] as AgentNode;
    const path: string = prefix + id;
    const entry = entries.get(path);
    if (!entry) {
      const isAsking = status === 'running' && waits.some((wait) => wait.path === path);
      const times = { startedAt: lines.at(-1)?.endedAt ?? null, endedAt: null };
      return [...lines, { node: id, path, type, status: isAsking ? 'waiting' : status, exit: null, ...times }];
    }
    lines.push(finishedLine(entry));
    id = entry.exit !== undefined && Object.hasOwn(next, entry.exit) ? next[entry.exit] : undefined;
  }
  return lines;
}

/** Gives the unfinished among these their timers and their child runs. */
export async function addPending({ platform, run }: Sight, lines: StepLineView[]): Promise<void> {
  const pending = lines.filter(({ type, endedAt }) => endedAt === null && (type === 'wait' || type === 'delegate'));
  if (pending.length === 0) return;
  const records = await readMany<ChildRecord | { startedAt: number; until: number }>(
    platform.table,
    pending.map(({ type, path }) =>
      type === 'wait' ? effectKey(run, path, 'timer') : childKey(run, derivedId(path, 'call[0]')),
    ),
  );
  for (const [at, line] of pending.entries()) {
    const record = records[at]?.value;
    if (record && 'run' in record) line.childRuns = [record.run];
    else if (record && line.status !== 'cancelled') {
      Object.assign(line, {
        status: 'waiting',
        startedAt: isoTime(record.startedAt),
        resumesAt: isoTime(record.until),
      });
    }
  }
}

/** The steps of each, in two reads at most. */
export async function readLines(sight: Sight, occurrences: Occurrence[]): Promise<StepLineView[][]> {
  const keys = occurrences.flatMap(({ scope, prefix }) =>
    Object.keys(scope.nodes).map((id) => stepKey(sight.run, prefix + id)),
  );
  const found = await readMany<StepEntry>(sight.platform.table, keys);
  const entries = new Map(found.flatMap((stored) => (stored ? [[stored.value.path, stored.value]] : [])));
  const lines = occurrences.map((occurrence) => followExits(sight, occurrence, entries));
  await addPending(sight, lines.flat());
  return lines;
}
