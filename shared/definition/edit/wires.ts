import { STEP_TYPES } from '../../steps/index.ts';
import { DONE, ERROR, type StepType } from '../../steps/step.ts';
import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import type { Path } from '../fault.ts';
import { exitsOf } from '../node.ts';
import { EditRefused } from './read.ts';
import { type Edit, memberAt } from './values.ts';

/** The exit by which a loop, or a branch of `parallel`, leads to its first node. */
const START = 'start';

export function stepOf(node: Json | undefined): StepType<unknown> | undefined {
  return isJsonObject(node) && typeof node.type === 'string' ? STEP_TYPES.get(node.type) : undefined;
}

/** Where the first node of the map of nodes at `scope` is named. */
export const startOf = (scope: Path): Path => (scope.length === 1 ? ['trigger', 'next'] : scope.with(-1, START));

/** The path of the start that this exit stands for, if it does. */
function startAt(agent: JsonObject, from: Path, exit: string): Path | undefined {
  if (from.length === 1) return startOf(['nodes']);
  const step = stepOf(memberAt(agent, from));
  return exit === START && (!step || step.bodies) ? [...from, START] : undefined;
}

/** The exit that `next: <node>` wires. */
function soleExit(written: Json | undefined): string | undefined {
  if (!isJsonObject(written)) throw new EditRefused('That node is no longer there. Open the file again.');
  const exits = exitsOf({ written, settings: {}, step: stepOf(written) });
  return exits?.length === 1 ? exits[0] : undefined;
}

/**
 * Leads an exit of the node at `from` to the node with the id `to`. `from` may be `['trigger']`, whatever the exit,
 * or a loop or a branch of `parallel`, with the exit `start`.
 */
export function wire(agent: JsonObject, from: Path, exit: string, to: string): Edit[] {
  const start = startAt(agent, from, exit);
  if (start) return [{ set: start, value: to }];
  const sole = soleExit(memberAt(agent, from));
  const path = [...from, 'next'];
  const next = memberAt(agent, path);
  if (isJsonObject(next)) return [{ set: [...path, exit], value: to }];
  if (exit === sole) return [{ set: path, value: to }];
  const wired = typeof next === 'string' && (sole || exit === ERROR) ? { [sole ?? DONE]: next } : {};
  return [{ set: path, value: { ...wired, [exit]: to } }];
}

/** Removes those wires of a node that `drop` picks. */
export function unwireWhere(agent: JsonObject, from: Path, drop: (exit: string, to: Json) => boolean): Edit[] {
  const path = [...from, 'next'];
  const next = memberAt(agent, path);
  if (next === undefined) return [];
  const sole = soleExit(memberAt(agent, from));
  const wires = isJsonObject(next) ? Object.entries(next) : [[sole ?? DONE, next] as const];
  const left = wires.filter(([exit, to]) => !drop(exit, to));
  const [only] = left;
  if (left.length === wires.length) return [];
  if (!only) return [{ remove: path }];
  return [{ set: path, value: left.length === 1 && only[0] === sole ? only[1] : Object.fromEntries(left) }];
}

/** `from` and `exit` are as for `wire`. */
export function unwire(agent: JsonObject, from: Path, exit: string): Edit[] {
  const start = startAt(agent, from, exit);
  return start ? [{ remove: start }] : unwireWhere(agent, from, (other) => other === exit);
}
