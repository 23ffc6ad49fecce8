import { type Edge, type Node, type NodeHandle, Position } from '@xyflow/react';
import { DONE, ERROR } from '../../shared/steps/step.ts';
import type { Status } from '../ui/badge.tsx';
import { type Body, type Card, isNote, TRIGGER } from './outline.ts';
import { type Lane, laneFor, type Point, type Positions, place, type Rect, type Size } from './place.ts';

/** What a run did at a step. */
export interface Mark {
  status?: Status;
  /** Those that it took. */
  exits?: string[];
  note?: string;
}
export type Marks = Readonly<Record<string, Mark>>;

type CardData = Pick<Card, 'title' | 'look' | 'detail' | 'exits'> & {
  entered: boolean;
  mayFail: boolean;
  mark?: Mark;
  faults?: string[];
};
export type CardNode = Node<CardData, 'card' | 'note'>;
export type BodyNode = Node<{ label: string; empty: boolean }, 'body'>;
export type DrawnNode = CardNode | BodyNode;
export type WireEdge = Edge<{ lane?: Lane }, 'wire'>;

export interface Drawing {
  /** Each comes after the one that holds it. */
  nodes: DrawnNode[];
  edges: WireEdge[];
}

export interface DrawOptions {
  positions?: Positions;
  marks?: Marks;
  faults?: ReadonlyMap<string, string[]>;
  /** Error exits show even where they are not wired. */
  editable?: boolean;
}

/** The style sheet agrees with these, so that nothing has to be measured. */
export const CARD = { width: 208, height: 48 };
const EXIT = { width: 68, height: 20 };
const BODY = { side: 28, top: 52, bottom: 20, gap: 8, label: 24 };

export const namesExits = (exits: readonly string[]): boolean => exits.some((exit) => exit !== DONE);

const handle = (type: NodeHandle['type'], id: string | null, position: Position, { x, y }: Point): NodeHandle => ({
  type,
  id,
  position,
  x: x - 5,
  y: y - 5,
  width: 10,
  height: 10,
});

function exitPoint({ exits }: Card, exit: string, { width, height }: Size): Point {
  if (exit === ERROR) return { x: width, y: CARD.height / 2 };
  return { x: (width * (exits.indexOf(exit) + 0.5)) / exits.length, y: height };
}

const sized = ({ x, y, width, height }: Rect): Pick<Node, 'position' | 'width' | 'height' | 'measured'> => ({
  position: { x, y },
  width,
  height,
  measured: { width, height },
});

const markOf = (id: string | undefined, { marks }: DrawOptions): Mark | undefined =>
  id !== undefined && marks && Object.hasOwn(marks, id) ? marks[id] : undefined;

/** The way into a scope has been taken once its first step has begun. */
const hasBegun = (start: string | undefined, cards: Card[], options: DrawOptions): boolean =>
  markOf(cards.find(({ key }) => key === start)?.title, options)?.status !== undefined;

function wire(source: string, exit: string, target: string, taken: boolean, lane?: Lane): WireEdge {
  const className = [exit === ERROR && 'on-error', taken && 'taken'].filter(Boolean).join(' ');
  return {
    id: `${source}:${exit}`,
    type: 'wire',
    source,
    sourceHandle: exit,
    target,
    className,
    data: { lane },
    domAttributes: { 'aria-hidden': true },
  };
}

function cardNode(card: Card, rect: Rect, parentId: string | undefined, options: DrawOptions): CardNode {
  const { key, title, look, detail, exits, next } = card;
  const mark = markOf(title, options);
  const faults = options.faults?.get(key);
  const entered = key !== TRIGGER && !isNote(card);
  const mayFail = ERROR in next || (entered && exits.length > 0 && options.editable === true);
  return {
    id: key,
    type: isNote(card) ? 'note' : 'card',
    parentId,
    ...sized(rect),
    ariaLabel: [title, look.label, mark?.status, mark?.note, faults && 'has faults'].filter(Boolean).join(', '),
    data: { title, look, detail, exits, entered, mayFail, mark, faults },
    handles: [
      ...(entered ? [handle('target', null, Position.Top, { x: rect.width / 2, y: 0 })] : []),
      ...exits.map((exit) => handle('source', exit, Position.Bottom, exitPoint(card, exit, rect))),
      ...(mayFail ? [handle('source', ERROR, Position.Right, exitPoint(card, ERROR, rect))] : []),
    ],
  };
}

type Part = Drawing & Size;

function drawBody(body: Body, parentId: string, x: number, options: DrawOptions): Part {
  const inside = drawScope(body.cards, body.key, options);
  const width = Math.max(inside.width, CARD.width + BODY.side) + BODY.side;
  const height = Math.max(inside.height, CARD.height + BODY.top) + BODY.bottom;
  const node: BodyNode = {
    id: body.key,
    type: 'body',
    parentId,
    ...sized({ x, y: CARD.height, width, height }),
    draggable: false,
    selectable: options.editable === true,
    focusable: options.editable === true,
    ariaRole: 'group',
    ariaLabel: `${body.label}, inside ${parentId}`,
    data: { label: body.label, empty: body.cards.length === 0 },
    handles: [handle('source', DONE, Position.Bottom, { x: width / 2, y: BODY.label })],
  };
  const begun = hasBegun(body.start, body.cards, options);
  const start = body.start === undefined ? [] : [wire(body.key, DONE, body.start, begun)];
  return { nodes: [node, ...inside.nodes], edges: [...start, ...inside.edges], width, height };
}

/** A card's size, and what is drawn inside it. */
function drawInside(card: Card, options: DrawOptions): Part {
  const part: Part = { nodes: [], edges: [], width: BODY.gap, height: 0 };
  for (const body of card.bodies) {
    const { nodes, edges, width, height } = drawBody(body, card.key, part.width, options);
    part.nodes.push(...nodes);
    part.edges.push(...edges);
    part.width += width + BODY.gap;
    part.height = Math.max(part.height, height + BODY.gap);
  }
  part.width = Math.max(part.width, CARD.width, card.exits.length * EXIT.width);
  part.height += CARD.height + (namesExits(card.exits) ? EXIT.height : 0) + (isNote(card) ? CARD.height : 0);
  return part;
}

/** Cards in a body keep clear of its label and its side. */
function within(placed: ReadonlyMap<string, Rect>): ReadonlyMap<string, Rect> {
  const rects = [...placed.values()];
  const right = Math.max(0, ...rects.map(({ x }) => BODY.side - x));
  const down = Math.max(0, ...rects.map(({ y }) => BODY.top - y));
  return new Map([...placed].map(([key, rect]) => [key, { ...rect, x: rect.x + right, y: rect.y + down }]));
}

function wiresOf(card: Card, placed: ReadonlyMap<string, Rect>, rects: Rect[], taken: string[]): WireEdge[] {
  const rect = placed.get(card.key) as Rect;
  return Object.entries(card.next).map(([exit, target]) => {
    const [start, end] = [exitPoint(card, exit, rect), placed.get(target) as Rect];
    const lane = laneFor({ x: rect.x + start.x, y: rect.y + start.y }, { x: end.x + end.width / 2, y: end.y }, rects);
    return wire(card.key, exit, target, taken.includes(exit), lane);
  });
}

function drawScope(cards: Card[], parentId: string | undefined, options: DrawOptions): Part {
  const parts = cards.map((card) => ({ card, ...drawInside(card, options) }));
  const pieces = parts.map(({ card: { key, exits, next }, width, height }) => {
    const targets = [...exits, ERROR].flatMap((exit) => (Object.hasOwn(next, exit) ? (next[exit] ?? []) : []));
    return { key, width, height, targets };
  });
  const free = place(pieces, options.positions ?? {});
  const placed = parentId === undefined ? free : within(free);
  const rects = [...placed.values()];
  function takenFrom({ key, title, next }: Card): string[] {
    if (key !== TRIGGER) return markOf(title, options)?.exits ?? [];
    return hasBegun(next[DONE], cards, options) ? [DONE] : [];
  }
  return {
    nodes: parts.flatMap(({ card, nodes }) => [
      cardNode(card, placed.get(card.key) as Rect, parentId, options),
      ...nodes,
    ]),
    edges: parts.flatMap(({ card, edges }) => [...wiresOf(card, placed, rects, takenFrom(card)), ...edges]),
    width: Math.max(0, ...rects.map(({ x, width }) => x + width)),
    height: Math.max(0, ...rects.map(({ y, height }) => y + height)),
  };
}

export const draw = (cards: Card[], options: DrawOptions): Drawing => drawScope(cards, undefined, options);
