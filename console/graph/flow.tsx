import '@xyflow/react/dist/base.css';
import './graph.css';
import { Panel, ReactFlow, type ReactFlowProps, useReactFlow } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { IconButton } from '../ui/button.tsx';
import { CARD, type Drawing, type DrawnNode, type WireEdge } from './drawing.ts';
import { EDGE_TYPES, NODE_TYPES } from './parts.tsx';

const MARGIN = 28;
const READABLE_ZOOM = 0.65;
const WHOLE = { maxZoom: 1 };

/** Gives the same object as last time for each item that has not changed, so that only the others render. */
function useSteady<Item extends DrawnNode | WireEdge>(items: Item[], selected: string | undefined): Item[] {
  const known = useRef(new Map<string, Item>());
  return useMemo(() => {
    const before = known.current;
    known.current = new Map();
    return items.map((plain) => {
      const item =
        plain.id === selected
          ? { ...plain, selected: true, domAttributes: { 'aria-current': true, ...plain.domAttributes } }
          : plain;
      const print = JSON.stringify(item);
      const steady = before.get(print) ?? item;
      known.current.set(print, steady);
      return steady;
    });
  }, [items, selected]);
}

export function useSteadyDrawing({ nodes, edges }: Drawing, selected: string | undefined): Drawing {
  return { nodes: useSteady(nodes, selected), edges: useSteady(edges, selected) };
}

interface FlowProps extends ReactFlowProps<DrawnNode, WireEdge> {
  nodes: DrawnNode[];
  /** The key of a node to bring into view. */
  reveal?: string;
  /** More buttons, beside those that zoom. */
  tools?: ReactNode;
}

/** It needs a `ReactFlowProvider` around it, and fills its parent. */
export function Flow({ reveal, tools, children, ...props }: FlowProps): ReactNode {
  const flow = useReactFlow<DrawnNode, WireEdge>();
  const frame = useRef<HTMLDivElement>(null);
  const [ready, setReady] = useState(false);

  /** The whole graph if it can be read at that size, and otherwise its start. */
  function showStart(): void {
    const { clientWidth: width, clientHeight: height } = frame.current as HTMLDivElement;
    const all = flow.getNodesBounds(props.nodes);
    const fitting = Math.min(1, (width - 2 * MARGIN) / all.width, (height - 2 * MARGIN) / all.height);
    const zoom = Math.max(READABLE_ZOOM, fitting);
    const middle = all.width * zoom <= width ? all : flow.getNodesBounds(props.nodes.slice(0, 1));
    const x = width / 2 - (middle.x + (middle.width || CARD.width) / 2) * zoom;
    void flow.setViewport({ x, y: MARGIN - all.y * zoom, zoom });
    setReady(true);
  }

  useEffect(() => {
    if (!ready || reveal === undefined) return;
    const request = requestAnimationFrame(() => {
      const view = frame.current?.getBoundingClientRect();
      if (!view?.width || !flow.getNode(reveal)) return;
      const { x, y, width, height } = flow.getNodesBounds([reveal]);
      const centre = { x: x + width / 2, y: y + Math.min(height / 2, 40) };
      const at = flow.flowToScreenPosition(centre);
      if (Math.min(at.x - view.left, view.right - at.x, at.y - view.top, view.bottom - at.y) > MARGIN) return;
      void flow.setCenter(centre.x, centre.y, { zoom: flow.getZoom() });
    });
    return () => cancelAnimationFrame(request);
  }, [flow, ready, reveal]);

  return (
    <div ref={frame} className={ready ? 'graph ready' : 'graph'}>
      <ReactFlow
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onInit={showStart}
        minZoom={0.05}
        maxZoom={1.5}
        panOnScroll
        zoomOnDoubleClick={false}
        edgesFocusable={false}
        elevateNodesOnSelect={false}
        deleteKeyCode={null}
        selectionKeyCode={null}
        multiSelectionKeyCode={null}
        panActivationKeyCode={null}
        {...props}
      >
        <Panel position="bottom-left" className="graph-tools">
          <IconButton icon={Plus} label="Zoom in" onClick={() => flow.zoomIn()} />
          <IconButton icon={Minus} label="Zoom out" onClick={() => flow.zoomOut()} />
          <IconButton icon={Maximize} label="Show all of it" onClick={() => flow.fitView(WHOLE)} />
          {tools}
        </Panel>
        {children}
      </ReactFlow>
    </div>
  );
}
