import { ReactFlowProvider } from '@xyflow/react';
import { type ReactNode, useMemo } from 'react';
import type { Agent } from '../../shared/definition/agent.ts';
import { draw, type Marks } from './drawing.ts';
import { Flow, useSteadyDrawing } from './flow.tsx';
import { allCards, type Card, outlineOf, TRIGGER } from './outline.ts';

export type { Mark, Marks } from './drawing.ts';

interface GraphProps {
  marks?: Marks;
  selected?: string;
  onSelect?(selected: string | undefined): void;
}

const HINTS = { 'node.a11yDescription.default': 'Press Enter to see this step.' };

/** Read-only, and laid out automatically. It fills its parent, and selects by key. */
export function CardGraph({ cards, marks, selected, onSelect }: GraphProps & { cards: Card[] }): ReactNode {
  const drawing = useMemo(() => draw(cards, { marks }), [cards, marks]);
  return (
    <ReactFlowProvider>
      <Flow
        {...useSteadyDrawing(drawing, selected)}
        aria-label="Steps"
        ariaLabelConfig={HINTS}
        reveal={selected}
        nodesDraggable={false}
        nodesConnectable={false}
        onPaneClick={() => onSelect?.(undefined)}
        onNodesChange={(changes) => {
          const key = changes.getByType('select').find((change) => change.selected)?.id;
          if (key !== undefined) onSelect?.(key);
        }}
      />
    </ReactFlowProvider>
  );
}

/** It selects by node id. The trigger and the background select nothing. */
export function AgentGraph({ agent, onSelect, ...rest }: GraphProps & { agent: Agent }): ReactNode {
  const cards = useMemo(() => outlineOf(agent), [agent]);
  const idOf = (key: string | undefined): string | undefined =>
    key === TRIGGER ? undefined : allCards(cards).find((card) => card.key === key)?.title;
  return <CardGraph cards={cards} onSelect={(key) => onSelect?.(idOf(key))} {...rest} />;
}
