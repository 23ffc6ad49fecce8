import { type FinalConnectionState, type NodeChangeset, ReactFlowProvider, useReactFlow } from '@xyflow/react';
import { Network } from 'lucide-react';
import { type DragEvent, type KeyboardEvent, memo, type ReactNode, useMemo, useRef, useState } from 'react';
import { CARD, type Drawing, type DrawnNode } from '../graph/drawing.ts';
import { Flow, useSteadyDrawing } from '../graph/flow.tsx';
import type { Point } from '../graph/place.ts';
import { IconButton } from '../ui/button.tsx';
import type { Landing } from './changes.ts';
import { DRAGGED } from './library.tsx';
import type { Gestures } from './use-gestures.ts';

const ABOVE_ALL = 1000;
const HINTS = {
  'node.a11yDescription.default': 'Press Enter to select it, then the arrow keys to move it or Delete to remove it.',
};

interface CanvasProps {
  drawing: Drawing;
  /** The key of a node, or the id of a wire. */
  selected: string | undefined;
  onSelect(key: string | undefined): void;
  gestures: Gestures;
}

function pointerOf(event: MouseEvent | TouchEvent | DragEvent): Point {
  const { clientX: x, clientY: y } = 'changedTouches' in event ? (event.changedTouches[0] as Touch) : event;
  return { x, y };
}

function Surface({ drawing, selected, onSelect, gestures }: CanvasProps): ReactNode {
  const flow = useReactFlow<DrawnNode>();
  const { nodes: resting, edges } = useSteadyDrawing(drawing, selected);
  /** Only this changes during a drag: the text and the layout wait for its end. */
  const [held, setHeld] = useState<{ id: string; position: Point }>();
  const dragging = useRef(false);
  const nodes = useMemo(
    () =>
      held ? resting.map((node) => (node.id === held.id ? { ...node, ...held, zIndex: ABOVE_ALL } : node)) : resting,
    [resting, held],
  );

  const cornerOf = (key: string | undefined): Point =>
    (key !== undefined && flow.getInternalNode(key)?.internals.positionAbsolute) || { x: 0, y: 0 };
  const liesIn = (key: string | undefined, outer: string): boolean =>
    key !== undefined && (key === outer || liesIn(flow.getNode(key)?.parentId, outer));

  /** In the innermost body under the pointer, other than those of what is being moved. */
  function landing(pointer: Point, corner: Point, moved?: string): Landing {
    const scope = resting.findLast(({ id, type, width = 0, height = 0 }) => {
      if (type !== 'body' || (moved !== undefined && liesIn(id, moved))) return false;
      const { x, y } = cornerOf(id);
      return pointer.x > x && pointer.x < x + width && pointer.y > y && pointer.y < y + height;
    })?.id;
    const origin = cornerOf(scope);
    return { scope, position: { x: Math.round(corner.x - origin.x), y: Math.round(corner.y - origin.y) } };
  }

  function onNodesChange(changes: NodeChangeset<DrawnNode>): void {
    const chosen = changes.getByType('select').find((change) => change.selected);
    if (chosen) onSelect(chosen.id);
    for (const { id, position } of changes.getByType('position')) {
      if (position && dragging.current) setHeld({ id, position });
      else if (position) gestures.nudge(id, position);
    }
  }

  function onDragStop(event: MouseEvent | TouchEvent, { id, parentId, position }: DrawnNode): void {
    const origin = cornerOf(parentId);
    const corner = { x: origin.x + position.x, y: origin.y + position.y };
    dragging.current = false;
    setHeld(undefined);
    gestures.drop(id, landing(flow.screenToFlowPosition(pointerOf(event)), corner, id));
  }

  function onDrop(event: DragEvent): void {
    const starter = event.dataTransfer.getData(DRAGGED);
    if (!starter) return;
    event.preventDefault();
    const at = flow.screenToFlowPosition(pointerOf(event));
    gestures.add(JSON.parse(starter), landing(at, { x: at.x - CARD.width / 2, y: at.y - CARD.height / 2 }));
  }

  /** A wire may be let go anywhere on a card, not only on its dot. */
  function onConnectEnd(event: MouseEvent | TouchEvent, { fromHandle, isValid }: FinalConnectionState): void {
    if (isValid || fromHandle?.type !== 'source' || !fromHandle.id) return;
    const { x, y } = pointerOf(event);
    const target = document.elementFromPoint(x, y)?.closest<HTMLElement>('.react-flow__node-card')?.dataset.id;
    if (target !== undefined && !liesIn(fromHandle.nodeId, target))
      gestures.wire(fromHandle.nodeId, fromHandle.id, target);
  }

  function onKeyDown(event: KeyboardEvent<HTMLDivElement>): void {
    if (event.key === 'Escape') onSelect(undefined);
    if (selected === undefined || (event.key !== 'Delete' && event.key !== 'Backspace')) return;
    const wire = edges.find(({ id }) => id === selected);
    if (wire) gestures.wire(wire.source, wire.sourceHandle as string, undefined);
    else gestures.remove(selected);
    event.currentTarget.focus();
  }

  return (
    <Flow
      nodes={nodes}
      edges={edges}
      aria-label="Canvas"
      ariaLabelConfig={HINTS}
      tabIndex={-1}
      reveal={selected}
      connectOnClick={false}
      onNodesChange={onNodesChange}
      onNodeDragStart={() => {
        dragging.current = true;
      }}
      onNodeDragStop={onDragStop}
      onEdgeClick={({ currentTarget }, { id }) => {
        onSelect(id);
        currentTarget.closest<HTMLElement>('.react-flow')?.focus();
      }}
      onPaneClick={() => onSelect(undefined)}
      isValidConnection={({ source, target }) => source !== target}
      onConnect={({ source, sourceHandle, target }) => gestures.wire(source, sourceHandle as string, target)}
      onConnectEnd={onConnectEnd}
      onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED) && event.preventDefault()}
      onDrop={onDrop}
      onKeyDown={onKeyDown}
      tools={<IconButton icon={Network} label="Lay out automatically" onClick={() => gestures.tidy()} />}
    >
      {nodes.length === 1 && <p className="first-hint soft">Choose a step from the library, or drag one here.</p>}
    </Flow>
  );
}

export const Canvas = memo(
  (props: CanvasProps): ReactNode => (
    <ReactFlowProvider>
      <Surface {...props} />
    </ReactFlowProvider>
  ),
);
