import { type ReactNode, useMemo } from 'react';
import { AgentGraph } from '../graph/agent-graph.tsx';
import { type Chart, placeOf } from './chart.ts';
import { markOf } from './use-run-marks.ts';
import { useViewing } from './viewing.ts';

export function RunGraph({ chart: { agent, places } }: { chart: Chart }): ReactNode {
  const { run, chosen, choose } = useViewing();
  const steps = useMemo(() => [...run.steps, ...run.inside], [run.steps, run.inside]);
  const marks = useMemo(
    () => Object.fromEntries(steps.map((step) => [places.get(placeOf(step.path))?.name, markOf(step)])),
    [steps, places],
  );
  function select(picked: string | undefined): void {
    const [place] = [...places].find(([, { name }]) => name === picked) ?? [];
    if (place !== undefined) choose(steps.find(({ path }) => placeOf(path) === place)?.path ?? place);
  }
  return <AgentGraph agent={agent} marks={marks} selected={places.get(placeOf(chosen))?.name} onSelect={select} />;
}
