import { ReactFlowProvider } from '@xyflow/react';
import { type ReactNode, useMemo } from 'react';
import type { Agent } from '../../shared/definition/agent.ts';
import { draw, type Marks } from './drawing.ts';
import { Flow, useSteadyDrawing } from './flow.tsx';
import { outlineOf, TRIGGER } from './outline.ts';

export type { Mark, Marks } from './drawing.ts';

interface AgentGraphProps {
  agent: Agent;
  marks?: Marks;
  /** The id of a node. */
  selected?: string;
  /** The trigger and the background select nothing. */
  onSelect?(id: string | undefined): void;
}

const HINTS = { 'node.a11yDescription.default': 'Press Enter to see this step.' };

/** Read-only, and laid out automatically. It fills its parent. */
export function AgentGraph({ agent, marks, selected, onSelect }: AgentGraphProps): ReactNode {
  const drawing = useMemo(() => draw(outlineOf(agent), { marks }), [agent, marks]);
  return (
    <ReactFlowProvider>
      <Flow
        {...useSteadyDrawing(drawing, selected)}
        aria-label={`The steps of ${agent.name}`}
        ariaLabelConfig={HINTS}
        reveal={selected}
        nodesDraggable={false}
        nodesConnectable={false}
        onPaneClick={() => onSelect?.(undefined)}
        onNodesChange={(changes) => {
          const id = changes.getByType('select').find((change) => change.selected)?.id;
          if (id !== undefined) onSelect?.(id === TRIGGER ? undefined : id);
        }}
      />
    </ReactFlowProvider>
  );
}
