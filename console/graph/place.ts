import { Graph, layout } from '@dagrejs/dagre';

export interface Point {
  x: number;
  y: number;
}
export interface Size {
  width: number;
  height: number;
}
export type Rect = Point & Size;

/** Where people have put cards, by key, each from the corner of its own scope. */
export type Positions = Readonly<Record<string, Point>>;

export interface Piece extends Size {
  key: string;
  /** In the order of its exits. */
  targets: string[];
}

const GAP = { across: 36, down: 40 };
const REMEMBERED = 200;
/** Changing a setting leaves the shape as it was, and so costs no layout. */
const byShape = new Map<string, Map<string, Rect>>();

/** Where branches meet beside one that ends, they meet a row lower, so that their wires pass on each side of it. */
function lowerJoins(graph: Graph): void {
  const ends = (name: string): boolean => graph.successors(name)?.length === 0;
  const joins = (name: string): boolean => (graph.predecessors(name)?.length ?? 0) > 1;
  for (const { v, w } of graph.edges())
    if (joins(w) && graph.successors(v)?.some((other) => ends(other) && !joins(other)))
      graph.setEdge(v, w, { minlen: 2 });
}

function layOut(pieces: Piece[]): Map<string, Rect> {
  const graph = new Graph().setGraph({ nodesep: GAP.across, ranksep: GAP.down, edgesep: 24 });
  for (const [at, { width, height }] of pieces.entries()) graph.setNode(`n${at}`, { width, height });
  const names = new Map(pieces.map(({ key }, at) => [key, `n${at}`]));
  for (const [at, { targets }] of pieces.entries())
    for (const target of targets) graph.setEdge(`n${at}`, names.get(target) as string, {});
  lowerJoins(graph);
  // Its own ordering knows nothing of exits. Without it, branches lie in the order in which they were added.
  layout(graph, { disableOptimalOrderHeuristic: true });
  // The first card stays where it is as the others change.
  const left = pieces[0] ? graph.node('n0').x - pieces[0].width / 2 : 0;
  return new Map(
    pieces.map(({ key, width, height }, at) => {
      const { x, y } = graph.node(`n${at}`);
      return [key, { x: Math.round(x - width / 2 - left), y: Math.round(y - height / 2), width, height }];
    }),
  );
}

function automatically(pieces: Piece[]): Map<string, Rect> {
  const shape = JSON.stringify(pieces);
  const placed = byShape.get(shape) ?? layOut(pieces);
  if (byShape.size >= REMEMBERED) byShape.clear();
  byShape.set(shape, placed);
  return placed;
}

const overlap = (a: Rect, b: Rect): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height + 12 && b.y < a.y + a.height + 12;

/** Under what leads to it, and beside whatever is there already, unless it now comes before that. */
function spotFor({ key, width, height, targets }: Piece, pieces: Piece[], placed: Map<string, Rect>): Rect {
  const above = pieces.flatMap((other) => (other.targets.includes(key) && placed.get(other.key)) || [])[0];
  const others = [...placed].flatMap(([other, rect]) => (targets.includes(other) ? [] : rect));
  const spot = above
    ? { x: above.x + (above.width - width) / 2, y: above.y + above.height + GAP.down - 1, width, height }
    : { x: 0, y: 0, width, height };
  while (others.some((other) => overlap(spot, other))) spot.x += width + GAP.across;
  return spot;
}

/** What a new card or a grown container would cover moves down. */
function makeRoom(rects: Rect[]): void {
  const settled: Rect[] = [];
  for (const rect of rects.toSorted((a, b) => a.y - b.y)) {
    const covering = (): Rect | undefined => settled.find((other) => overlap(rect, other));
    for (let other = covering(); other; other = covering()) rect.y = other.y + other.height + GAP.down;
    settled.push(rect);
  }
}

/** A scope is laid out automatically until someone has moved a card in it. */
export function place(pieces: Piece[], positions: Positions): ReadonlyMap<string, Rect> {
  const placed = new Map<string, Rect>();
  for (const { key, width, height } of pieces)
    if (Object.hasOwn(positions, key)) placed.set(key, { ...(positions[key] as Point), width, height });
  if (placed.size === 0) return automatically(pieces);
  for (const piece of pieces) if (!placed.has(piece.key)) placed.set(piece.key, spotFor(piece, pieces, placed));
  makeRoom([...placed.values()]);
  return placed;
}

/** An upright stretch of a wire, from its start, that takes it past the cards in its way. */
export interface Lane {
  x: number;
  top: number;
  bottom: number;
}

const CLEARANCE = 18;

export function laneFor(from: Point, to: Point, rects: Rect[]): Lane | undefined {
  const between = rects.filter(({ y, height }) => y > from.y && y + height < to.y);
  const blocks = (left: number, right: number): boolean =>
    between.some(({ x, width }) => x - CLEARANCE < right && x + width + CLEARANCE > left);
  if (!blocks(Math.min(from.x, to.x), Math.max(from.x, to.x))) return undefined;
  const detour = (x: number): number => Math.abs(x - from.x) * 1.01 + Math.abs(x - to.x);
  const sides = between.flatMap(({ x, width }) => [x - CLEARANCE, x + width + CLEARANCE]);
  const x = [...new Set([from.x, ...sides])].sort((a, b) => detour(a) - detour(b)).find((at) => !blocks(at, at));
  return {
    x: (x ?? from.x) - from.x,
    top: Math.min(...between.map(({ y }) => y)) - from.y,
    bottom: Math.max(...between.map(({ y, height }) => y + height)) - from.y,
  };
}
