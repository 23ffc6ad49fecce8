import { useMemo } from 'react';
import type { OutlineView, StepLineView } from '../../shared/api/outline/views.ts';
import { path, withQuery } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import type { Mark, Marks } from '../graph/agent-graph.tsx';
import type { Status } from '../ui/badge.tsx';

/** How often to read again what may still change. */
export const paceOf = (status: Status | undefined): number | false =>
  status === 'running' ? 1000 : status === 'waiting' && 3000;

function noteOn({ type, items }: StepLineView): string | undefined {
  if (!items || items.begun === 0) return undefined;
  const count = items.count ?? items.begun;
  return `${type === 'while' ? 'Round' : 'Item'} [${items.shown}] of ${count.toLocaleString()}`;
}

export const markOf = (step: StepLineView): Mark => ({
  status: step.status,
  exits: step.endedAt && step.exit ? [step.exit] : [],
  note: noteOn(step),
});

interface LiveRun {
  run: OutlineView | undefined;
  /** By node id. Inside a loop they are those of one item: the one that `at` lies in, if any. */
  marks: Marks;
  error: Error | null;
  refetch(): unknown;
}

/** Follows a run for as long as it is open. */
export function useRunMarks(runId: string | undefined, at?: string): LiveRun {
  const route = withQuery(path`/v1/runs/${runId ?? ''}/outline`, { at: at?.slice(0, at.lastIndexOf(']') + 1) });
  const query = useRead<OutlineView>(route, {
    everyMs: (run) => paceOf(run?.status),
    enabled: runId !== undefined,
    keep: true,
  });
  const { error, refetch } = query;
  const data = query.data?.id === runId ? query.data : undefined;
  const [steps, inside] = [data?.steps, data?.inside];
  const marks = useMemo(
    () => Object.fromEntries([...(steps ?? []), ...(inside ?? [])].map((step) => [step.node, markOf(step)])),
    [steps, inside],
  );
  return { run: data, marks, error, refetch };
}
