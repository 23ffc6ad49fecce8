import './run-page.css';
import { type ReactNode, useEffect, useMemo, useReducer, useState } from 'react';
import { useParams, useSearchParams } from 'wouter';
import type { OutlineView } from '../../shared/api/outline/views.ts';
import type { Agent, AgentNode } from '../../shared/definition/agent.ts';
import { path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { StatusBadge } from '../ui/badge.tsx';
import { Page } from '../ui/page.tsx';
import { Failure, Loaded, Loading } from '../ui/states.tsx';
import { RunActions } from './actions.tsx';
import { chartOf, placeOf } from './chart.ts';
import { RunFacts, RunNotices } from './heading.tsx';
import { Related } from './related.tsx';
import { RunGraph } from './run-graph.tsx';
import { Timeline } from './timeline.tsx';
import { useRunMarks } from './use-run-marks.ts';
import { useRefreshOn, ViewingContext } from './viewing.ts';

const UP = { label: 'Runs', href: '/runs' };

const fatalStep = ({ steps, inside }: OutlineView): string | undefined =>
  [...steps, ...inside].findLast(({ status, exit }) => status === 'failed' && exit === null)?.path;

/** Keeps the times of what has not ended counting. */
function useTicking(on: boolean): void {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = on ? setInterval(tick, 1000) : undefined;
    return () => clearInterval(timer);
  }, [on]);
}

function RunPage({ id }: { id: string }): ReactNode {
  const route = path`/v1/runs/${id}`;
  const [params, setParams] = useSearchParams();
  const asked = params.get('step') ?? undefined;
  // Only one wait opens by itself. The next must not take its place under a hand that is about to approve.
  const [firstWait, setFirstWait] = useState<string>();
  const { run, error, refetch } = useRunMarks(id, asked);
  if (firstWait === undefined && run?.waits[0]) setFirstWait(run.waits[0].path);
  const definition = useRead<Agent>(`${route}/definition`);
  const chart = useMemo(() => definition.data && chartOf(definition.data), [definition.data]);
  useRefreshOn(run?.release, definition.refetch);
  useTicking(run?.endedAt === null);
  if (!run) {
    return (
      <Page title="Run" up={UP}>
        {error ? <Failure error={error} retry={refetch} /> : <Loading />}
      </Page>
    );
  }

  const chosen = asked ?? (run.status === 'failed' ? fatalStep(run) : undefined) ?? firstWait ?? '';
  const choose = (step: string): void => setParams({ step }, { replace: true });
  const nodeAt = (at: string): AgentNode | undefined => chart?.places.get(placeOf(at))?.node;
  const beside = <StatusBadge status={run.status} />;
  return (
    <ViewingContext value={{ run, route, nodeAt, chosen, choose }}>
      <Page
        full
        title={run.agent}
        up={UP}
        beside={
          <span className="row" role="status">
            {beside}
          </span>
        }
        actions={<RunActions />}
      >
        <RunFacts />
        <Failure error={error} retry={refetch} />
        <div className="run">
          <div className="run-steps stack">
            <RunNotices />
            <Timeline trigger={definition.data?.trigger.type} />
            <Related />
          </div>
          <section className="run-graph" aria-label="Graph">
            <Loaded query={definition}>{() => chart && <RunGraph chart={chart} />}</Loaded>
          </section>
        </div>
      </Page>
    </ViewingContext>
  );
}

export default function RunRoute(): ReactNode {
  const { id } = useParams<{ id: string }>();
  return <RunPage key={id} id={id} />;
}
