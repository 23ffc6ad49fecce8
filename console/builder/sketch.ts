import type { Path } from '../../shared/definition/fault.ts';
import { exitsOf } from '../../shared/definition/node.ts';
import { valueAt } from '../../shared/definition/shape.ts';
import { STEP_TYPES } from '../../shared/steps/index.ts';
import { DONE, ERROR } from '../../shared/steps/step.ts';
import { isJsonObject, type Json, type JsonObject, objectOf } from '../../shared/values/json.ts';
import { type Body, bodyLabel, type Card, keyer, TRIGGER } from '../graph/outline.ts';
import { detailOf, stepLook, triggerLook } from '../graph/step-looks.ts';

/** Something that can be selected: the trigger, a step, or a container's body. */
export interface Spot {
  key: string;
  kind: 'trigger' | 'step' | 'body';
  /** In the file. A body's is that of the map with its `start` and `nodes`. */
  path: Path;
  /** For a body, its container's. */
  card: Card;
  /** The key of the body whose steps it may be wired to, or undefined for the top. */
  scope: string | undefined;
  name: string;
  exits: readonly string[];
  /** From exit to key. */
  next: Record<string, string>;
}

/** As much of a graph as can be read from a file, which may be faulty or half done. */
export interface Sketch {
  written: JsonObject;
  cards: Card[];
  spots: ReadonlyMap<string, Spot>;
}

export function typeOf(node: Json | undefined): string {
  const { type } = objectOf(node);
  return typeof type === 'string' ? type : '';
}

/** An exit that is wired but no longer exists stays in view, so that it can be unwired. */
function exitsAndWires(written: JsonObject): [exits: string[], wires: [string, Json | undefined][]] {
  const step = STEP_TYPES.get(typeOf(written));
  const own = exitsOf({ written, step, settings: {} })?.filter(Boolean);
  const { next } = written;
  const wires: [string, Json | undefined][] = isJsonObject(next) ? Object.entries(next) : [];
  if (typeof next === 'string') wires.push([own?.[0] ?? DONE, next]);
  const exits = new Set([...(own ?? []), ...wires.map(([exit]) => exit)]);
  exits.delete(ERROR);
  return [[...exits], wires];
}

export function sketchOf(written: JsonObject): Sketch {
  const spots = new Map<string, Spot>();
  const keysFor = keyer();

  function readBody(card: Card, type: string, name: string, path: Path): Body {
    const [key, label] = [`${card.key}/${name}`, bodyLabel(type, name)];
    const spot: Spot = {
      key,
      kind: 'body',
      path,
      card,
      scope: key,
      name: type === 'parallel' ? `${card.title}: ${name}` : card.title,
      exits: [DONE],
      next: {},
    };
    spots.set(key, spot);
    const { start, cards } = readScope(path, valueAt(written, [...path, 'start']), key);
    if (start !== undefined) spot.next[DONE] = start;
    return { key, label, start, cards };
  }

  function readScope(at: Path, start: Json | undefined, scope: string | undefined): Pick<Body, 'start' | 'cards'> {
    const nodes = objectOf(valueAt(written, [...at, 'nodes']));
    const keys = keysFor(Object.keys(nodes));
    const keyOf = (id: Json | undefined): string | undefined =>
      typeof id === 'string' && typeOf(nodes[id]) !== 'note' ? keys.get(id) : undefined;
    const cards = [...keys].map(([id, key]) => {
      const [node, path] = [objectOf(nodes[id]), [...at, 'nodes', id]];
      const [exits, wires] = exitsAndWires(node);
      const next: Card['next'] = Object.fromEntries(
        wires.map(([exit, to]) => [exit, keyOf(to)]).filter(([, to]) => to !== undefined),
      );
      const type = typeOf(node);
      const card: Card = { key, title: id, look: stepLook(type), detail: detailOf(node), exits, next, bodies: [] };
      spots.set(key, { key, kind: 'step', path, card, scope, name: id, exits, next });
      for (const [name, inside] of STEP_TYPES.get(type)?.bodies?.find(node) ?? [])
        card.bodies.push(readBody(card, type, name, [...path, ...inside]));
      return card;
    });
    return { start: keyOf(start), cards };
  }

  const trigger = objectOf(written.trigger);
  const wiring = { key: TRIGGER, exits: [DONE], next: {} };
  const look = triggerLook(typeOf(trigger));
  const card: Card = { ...wiring, title: 'Trigger', look, detail: detailOf(trigger), bodies: [] };
  spots.set(TRIGGER, { ...wiring, kind: 'trigger', path: ['trigger'], card, scope: undefined, name: 'the trigger' });
  const { start, cards } = readScope([], trigger.next, undefined);
  if (start !== undefined) card.next[DONE] = start;
  return { written, cards: [card, ...cards], spots };
}

export const isWithin = (path: Path, above: Path): boolean => above.every((part, at) => path[at] === part);

export const stepsIn = ({ spots }: Sketch, scope: string | undefined): Spot[] =>
  [...spots.values()].filter((spot) => spot.kind === 'step' && spot.scope === scope);

/** The innermost step, or the trigger, that a path in the file leads into. */
export const spotAt = ({ spots }: Sketch, path: Path): Spot | undefined =>
  [...spots.values()].findLast((spot) => spot.kind !== 'body' && isWithin(path, spot.path));

/** The step, or the trigger, whose settings go with a spot. */
export const ownerOf = ({ spots }: Sketch, spot: Spot): Spot => spots.get(spot.card.key) ?? spot;
