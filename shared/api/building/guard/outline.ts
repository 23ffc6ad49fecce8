import type { Path } from '../../../definition/fault.ts';
import { exitsOf, readNode, type WrittenNode } from '../../../definition/node.ts';
import { valueAt } from '../../../definition/shape.ts';
import { DONE } from '../../../steps/step.ts';
import { isJsonObject, type JsonObject, jsonEquals, objectOf } from '../../../values/json.ts';

export interface Step extends WrittenNode {
  /** In the file. */
  path: Path;
  /** Its id, after those of the containers around it. */
  label: string;
  /** A container's bodies count as exits too. */
  leadsTo: [exit: string, step: Step][];
}

/** As much as can be understood of a draft, which may be faulty. */
export interface Outline {
  written: JsonObject;
  trigger: JsonObject;
  start: Step | undefined;
  /** Those inside containers too. */
  steps: Step[];
}

export interface Change {
  before: Outline;
  after: Outline;
  /** From a step to what it was, also if it was renamed or moved. */
  was: Map<Step, Step>;
}

/** Adds a scope's steps to `steps`, and gives its first. */
function readScope(scope: JsonObject, path: Path, prefix: string, steps: Step[]): Step | undefined {
  const own = new Map<unknown, Step>();
  for (const [id, value] of Object.entries(objectOf(scope.nodes))) {
    const node = readNode(id, value, () => undefined);
    own.set(id, { ...node, path: [...path, 'nodes', id], label: prefix + id, leadsTo: [] });
  }
  for (const step of own.values()) {
    steps.push(step);
    const { next } = step.written;
    const wires = isJsonObject(next) ? Object.entries(next) : [[exitsOf(step)?.[0] ?? DONE, next] as const];
    for (const [exit, id] of wires) if (own.has(id)) step.leadsTo.push([exit, own.get(id) as Step]);
    for (const [name, at] of step.step?.bodies?.find(step.written) ?? []) {
      const inside = `${step.label}.${at.length > 0 ? `${name}.` : ''}`;
      const first = readScope(objectOf(valueAt(step.written, at)), [...step.path, ...at], inside, steps);
      if (first) step.leadsTo.push([name, first]);
    }
  }
  return own.get(scope.start);
}

function outlineOf(written: JsonObject): Outline {
  const trigger = objectOf(written.trigger);
  const steps: Step[] = [];
  const start = readScope({ start: trigger.next ?? null, nodes: written.nodes ?? null }, [], '', steps);
  return { written, trigger, start, steps };
}

const sameType = (a: Step, b: Step): boolean => a.step === b.step;

/** From the surest to the least sure. */
const LIKENESSES: ((a: Step, b: Step) => boolean)[] = [
  (a, b) => a.label === b.label,
  (a, b) => a.id === b.id,
  (a, b) => sameType(a, b) && jsonEquals(a.settings, b.settings),
  (a, b) => sameType(a, b) && jsonEquals(a.settings.tool, b.settings.tool),
  (a, b) => 'writeMode' in a.settings && 'writeMode' in b.settings,
];

export function changeBetween(written: JsonObject, proposed: JsonObject): Change {
  const [before, after] = [outlineOf(written), outlineOf(proposed)];
  const was = new Map<Step, Step>();
  const unclaimed = new Set(before.steps);
  for (const isLike of LIKENESSES) {
    for (const step of after.steps) {
      const match = was.has(step) ? undefined : [...unclaimed].find((old) => isLike(old, step));
      if (match && unclaimed.delete(match)) was.set(step, match);
    }
  }
  return { before, after, was };
}

/** The steps that can follow these, and these themselves, by the exits that are open. */
export function reachedFrom(
  starts: (Step | undefined)[],
  isOpen: (step: Step, exit: string) => boolean = () => true,
): Set<Step> {
  const reached = new Set(starts.filter((step) => step !== undefined));
  for (const step of reached) for (const [exit, to] of step.leadsTo) if (isOpen(step, exit)) reached.add(to);
  return reached;
}
