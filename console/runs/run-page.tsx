import './run-page.css';
import { type ReactNode, useEffect, useMemo, useReducer } from 'react';
import { useParams, useSearchParams } from 'wouter';
import type { OutlineView } from '../../shared/api/outline/views.ts';
import { type Agent, allNodes } from '../../shared/definition/agent.ts';
import { path } from '../api/client.ts';
import { useRead } from '../api/queries.ts';
import { AgentGraph } from '../graph/agent-graph.tsx';
import { StatusBadge } from '../ui/badge.tsx';
import { Page } from '../ui/page.tsx';
import { Failure, Loaded, Loading } from '../ui/states.tsx';
import { RunActions } from './actions.tsx';
import { RunFacts, RunNotices } from './heading.tsx';
import { Related } from './related.tsx';
import { Timeline } from './timeline.tsx';
import { useRunMarks } from './use-run-marks.ts';
import { useRefreshOn, ViewingContext } from './viewing.ts';

const UP = { label: 'Runs', href: '/runs' };

/** What is open until the reader chooses: the step that asks for someone, or that failed the run. */
function needsAttention({ waits, status, steps, inside }: OutlineView): string {
  const fatal = [...steps, ...inside].findLast((step) => step.status === 'failed' && step.exit === null);
  return waits[0]?.path ?? (status === 'failed' ? fatal?.path : undefined) ?? '';
}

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
  const { run, marks, error, refetch } = useRunMarks(id, asked);
  const definition = useRead<Agent>(`${route}/definition`);
  const nodes = useMemo(() => new Map(definition.data && allNodes(definition.data)), [definition.data]);
  useRefreshOn(run?.release, definition.refetch);
  useTicking(run?.endedAt === null);
  if (!run) {
    return (
      <Page title="Run" up={UP}>
        {error ? <Failure error={error} retry={refetch} /> : <Loading />}
      </Page>
    );
  }

  const chosen = asked ?? needsAttention(run);
  const choose = (step: string): void => setParams({ step }, { replace: true });
  const pathOfNode = (node = ''): string =>
    [...run.steps, ...run.inside].find((step) => step.node === node)?.path ?? node;
  const node = chosen.split('.').findLast((part) => nodes.has(part.replace(/\[.*/, '')));
  const beside = <StatusBadge status={run.status} />;
  return (
    <ViewingContext value={{ run, route, nodes, chosen, choose }}>
      <Page full title={run.agent} up={UP} beside={<span role="status">{beside}</span>} actions={<RunActions />}>
        <RunFacts />
        <Failure error={error} retry={refetch} />
        <div className="run">
          <div className="run-steps stack">
            <RunNotices />
            <Timeline trigger={definition.data?.trigger.type} />
            <Related />
          </div>
          <section className="run-graph" aria-label="Graph">
            <Loaded query={definition}>
              {(agent) => (
                <AgentGraph
                  agent={agent}
                  marks={marks}
                  selected={node?.replace(/\[.*/, '')}
                  onSelect={(picked) => picked !== undefined && choose(pathOfNode(picked))}
                />
              )}
            </Loaded>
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
