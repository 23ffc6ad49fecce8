import {
  addNode,
  applyEdits,
  type Edit,
  EditRefused,
  moveNode,
  readDraft,
  removeNode,
  renameNode,
  unwire,
  wire,
} from '../../shared/definition/edit/index.ts';
import type { Path } from '../../shared/definition/fault.ts';
import { valueAt } from '../../shared/definition/shape.ts';
import { type JsonObject, objectOf } from '../../shared/values/json.ts';
import type { Drawing } from '../graph/drawing.ts';
import { allCards, TRIGGER } from '../graph/outline.ts';
import type { Point, Positions } from '../graph/place.ts';
import { stepLook } from '../graph/step-looks.ts';
import { freeName } from './free-name.ts';
import type { Version } from './history.ts';
import type { Opening } from './opening.ts';
import { type Sketch, type Spot, sketchOf, typeOf } from './sketch.ts';
import type { Starter } from './starters.ts';

// What each gesture makes of the text and the positions. Any of them may throw `EditRefused`.

export interface Scene extends Version {
  sketch: Sketch;
  drawing: Drawing;
  opening: Opening;
}

export interface Change extends Partial<Version> {
  /** The key to select afterwards, or null for none. */
  select?: string | null;
}

/** The key of a body, or undefined for the top, and a place from its corner. */
export interface Landing {
  scope: string | undefined;
  position?: Point;
}

function spotOf({ spots }: Sketch, key: string): Spot {
  const spot = spots.get(key);
  if (!spot) throw new EditRefused('That step is no longer there. Choose another.');
  return spot;
}

const nodesOf = (sketch: Sketch, scope: string | undefined): Path =>
  scope === undefined ? ['nodes'] : [...spotOf(sketch, scope).path, 'nodes'];

const freeId = ({ spots }: Sketch, wanted: string): string =>
  freeName(
    wanted,
    [...spots.values()].map(({ name }) => name),
  );

function wiring({ written }: Sketch, { kind, path }: Spot, exit: string, to: string | undefined): Edit[] {
  const named = kind === 'body' ? 'start' : exit;
  return to === undefined ? unwire(written, path, named) : wire(written, path, named, to);
}

const sketchIn = (text: string): Sketch => sketchOf(readDraft(text).value ?? {});

function rewire(text: string, key: string, exit: string, to: string | undefined): string {
  const sketch = sketchIn(text);
  return applyEdits(text, wiring(sketch, spotOf(sketch, key), exit, to));
}

/** Takes a step with one exit out of its chain: what led to it leads to what follows it. */
function bypass({ text, sketch }: Scene, { key, exits, next }: Spot): string {
  const [exit, ...others] = exits;
  const after = exit !== undefined && others.length === 0 ? sketch.spots.get(next[exit] ?? '') : undefined;
  if (!after) return text;
  let changed = text;
  for (const from of sketch.spots.values())
    for (const [way, to] of Object.entries(from.next))
      if (to === key && from !== after) changed = rewire(changed, from.key, way, after.name);
  return changed;
}

const without = (layout: Positions, keys: string[]): Positions =>
  Object.fromEntries(Object.entries(layout).filter(([key]) => !keys.includes(key)));

/** Putting one card somewhere fixes the others of its scope where they are. */
function placed({ layout, drawing }: Scene, key: string, { scope, position }: Landing): Positions {
  if (!position) return without(layout, [key]);
  const beside = drawing.nodes.filter(({ parentId }) => parentId === scope);
  return { ...layout, ...Object.fromEntries(beside.map((node) => [node.id, node.position])), [key]: position };
}

function setTrigger({ text, sketch }: Scene, node: JsonObject): Change {
  const { type, next } = objectOf(sketch.written.trigger);
  const value = next === undefined ? node : { ...node, next };
  return { text: type === node.type ? text : applyEdits(text, [{ set: ['trigger'], value }]), select: TRIGGER };
}

/** An exit that is wired already goes through the new step, unless that step leads nowhere. */
function wireIn(text: string, id: string, { sketch, opening: { spot, exit } }: Scene): string {
  if (!spot || exit === undefined) return text;
  const after = sketch.spots.get(spot.next[exit] ?? '');
  if (!after) return rewire(text, spot.key, exit, id);
  const [onward] = spotOf(sketchIn(text), id).exits;
  return onward === undefined ? text : rewire(rewire(text, spot.key, exit, id), id, onward, after.name);
}

export const CHANGES = {
  /** The code editor knows plain newlines alone, and a file keeps its own line ends and byte order mark. */
  type({ text }: Scene, typed: string): Change {
    const lines = text.includes('\r\n') ? typed.replace(/\r?\n/g, '\r\n') : typed;
    return { text: text.startsWith('\uFEFF') ? `\uFEFF${lines}` : lines };
  },

  replace: (_scene: Scene, text: string): Change => ({ text }),

  edit: ({ text }: Scene, edits: Edit[]): Change => ({ text: applyEdits(text, edits) }),

  /** Where it was dropped, or else wired in at the opening. */
  add(scene: Scene, { kind, id: wanted, node }: Starter, landing?: Landing): Change {
    if (kind === 'trigger') return setTrigger(scene, node);
    const { sketch, opening } = scene;
    const id = freeId(sketch, wanted);
    const where = landing ?? { scope: opening.spot?.scope };
    const text = applyEdits(scene.text, addNode(sketch.written, [...nodesOf(sketch, where.scope), id], node));
    const loose = landing !== undefined || typeOf(node) === 'note';
    return { text: loose ? text : wireIn(text, id, scene), layout: placed(scene, id, where), select: id };
  },

  wire({ text, sketch }: Scene, key: string, exit: string, target: string | undefined): Change {
    const [from, to] = [spotOf(sketch, key), target === undefined ? undefined : spotOf(sketch, target)];
    if (to?.kind === 'trigger') throw new EditRefused('Nothing leads to the trigger. Wire this exit to a step.');
    if (to && to.scope !== from.scope)
      throw new EditRefused('A wire cannot cross the edge of a loop or a branch. Move the step in or out first.');
    return { text: applyEdits(text, wiring(sketch, from, exit, to?.name)), select: key };
  },

  rename({ text, layout, sketch }: Scene, key: string, id: string): Change {
    const edits = renameNode(sketch.written, spotOf(sketch, key).path, id);
    const places = Object.entries(layout).map(([other, point]) => [other === key ? id : other, point]);
    return { text: applyEdits(text, edits), layout: Object.fromEntries(places), select: id };
  },

  /** The copy is not wired, and the steps inside it get ids of their own. */
  duplicate({ text: before, sketch }: Scene, key: string): Change {
    const { path, name } = spotOf(sketch, key);
    const { next: _next, ...node } = objectOf(valueAt(sketch.written, path));
    const id = freeId(sketch, name);
    let text = applyEdits(before, addNode(sketch.written, path.with(-1, id), node));
    const count = allCards([spotOf(sketch, key).card]).length;
    for (let at = 1; at < count; at++) {
      const now = sketchIn(text);
      const inner = spotOf(now, allCards([spotOf(now, id).card])[at]?.key ?? '');
      text = applyEdits(text, renameNode(now.written, inner.path, freeId(now, inner.name)));
    }
    return { text, select: id };
  },

  /** A step, or a branch of `parallel`. */
  remove(scene: Scene, key: string): Change {
    const spot = scene.sketch.spots.get(key);
    if (spot?.kind === 'trigger')
      throw new EditRefused('Every agent has a trigger. Choose another from the library to replace it.');
    if (spot?.kind === 'body' && spot.card.look === stepLook('parallel'))
      return { text: applyEdits(scene.text, [{ remove: spot.path }]), select: spot.card.key };
    if (spot?.kind !== 'step') return {};
    const text = bypass(scene, spot);
    const gone = allCards([spot.card]).map((card) => card.key);
    const edits = removeNode(sketchIn(text).written, spot.path);
    return { text: applyEdits(text, edits), layout: without(scene.layout, gone), select: null };
  },

  drop(scene: Scene, key: string, landing: Landing): Change {
    const spot = spotOf(scene.sketch, key);
    if (landing.scope === spot.scope) return { layout: placed(scene, key, landing) };
    if (spot.kind === 'trigger') throw new EditRefused('The trigger cannot go inside a loop or a branch.');
    const text = bypass(scene, spot);
    const edits = moveNode(sketchIn(text).written, spot.path, nodesOf(scene.sketch, landing.scope));
    return { text: applyEdits(text, edits), layout: placed(scene, key, landing) };
  },

  nudge: (scene: Scene, key: string, position: Point): Change => ({
    layout: placed(scene, key, { scope: spotOf(scene.sketch, key).scope, position }),
  }),

  addBranch({ text, sketch }: Scene, key: string): Change {
    const { path, card } = spotOf(sketch, key);
    const name = freeName(
      'branch',
      card.bodies.map(({ label }) => label),
    );
    return { text: applyEdits(text, [{ set: [...path, 'branches', name], value: { nodes: {} } }]) };
  },

  renameBranch({ text, sketch }: Scene, key: string, to: string): Change {
    const { path, card } = spotOf(sketch, key);
    return { text: applyEdits(text, [{ rename: path, to }]), select: card.key };
  },

  tidy: (_scene: Scene): Change => ({ layout: {} }),
};
