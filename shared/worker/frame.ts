import type { LimitFunction } from 'p-limit';
import { needsOf, nodeOf } from '../compiler/plan.ts';
import type { Scope } from '../definition/agent.ts';
import { type Reads, readsOf } from '../definition/reads.ts';
import type { Key } from '../platform/ports.ts';
import { effectKey, type StepEntry, stepKey } from '../runs/entries.ts';
import type { Journal } from '../runs/journal.ts';
import type { RunId } from '../runs/run.ts';
import type { ToolPlace } from '../tools/tool.ts';
import type { Json, JsonObject } from '../values/json.ts';

/** What every step of one invocation shares. */
export type Invocation = Pick<ToolPlace, 'backend' | 'sandbox' | 'run' | 'bundle' | 'deadline' | 'pulse'> & {
  /** Caps the steps at work inside its containers, however they nest. */
  slots?: LimitFunction;
};

/** One occurrence of a scope. */
export interface Frame {
  invocation: Invocation;
  scope: Scope;
  /** Goes before a node's id to make its path. */
  prefix: string;
  /** Goes before a node's rank to give its place in the run. */
  order: number[];
  journal: Journal;
  /** What `previous` is before any of its steps. */
  first(): Promise<Json>;
  /** `item` and the like, from every loop around it. */
  bindings?: JsonObject;
  outer?: Frame;
  halted?: ToolPlace['halted'];
}

export function topFrame(invocation: Invocation, journal: Journal): Frame {
  const { run, bundle } = invocation;
  const first = async (): Promise<Json> => (await journal.unpack(run.trigger)).input;
  return { invocation, scope: bundle.agent, prefix: '', order: [], journal, first };
}

const skillNodesIn = ({ nodes }: Scope): string[] => Object.keys(nodes).filter((id) => nodes[id]?.type === 'skill');

/** Every record that these nodes are likely to read, so that one round trip fetches them. */
export function keysFor(run: RunId, scope: Scope, prefix: string, ids: readonly string[], from: string): Key[] {
  const steps = new Set(ids);
  const effects: Key[] = [];
  for (const id of ids) {
    const node = nodeOf(scope, id);
    const reads = readsOf(node);
    for (const other of reads.nodes) if (Object.hasOwn(scope.nodes, other)) steps.add(other);
    if (reads.previous && from !== '') steps.add(from);
    const needs = needsOf(node);
    if (needs.includes('model')) {
      effects.push(effectKey(run, prefix + id, 'turn[0]'));
      for (const skill of skillNodesIn(scope)) steps.add(skill);
    } else if (needs.includes('connections')) effects.push(effectKey(run, prefix + id, 'call[0]'));
  }
  return [...[...steps].map((id) => stepKey(run, prefix + id)), ...effects];
}

export function entryOf({ invocation, journal, prefix }: Frame, id: string): Promise<StepEntry | undefined> {
  return journal.get<StepEntry>(stepKey(invocation.run, prefix + id));
}

/** The skills that were loaded on the way to a step of this frame. */
export async function skillsOf(frame: Frame): Promise<string[]> {
  const names = frame.outer ? await skillsOf(frame.outer) : [];
  for (const id of skillNodesIn(frame.scope)) {
    if (await entryOf(frame, id)) names.push(String(nodeOf(frame.scope, id).settings.skill));
  }
  return names;
}

/** A container's error names the node inside it that failed. */
export function errorView(
  { code, message, details }: { code: string; message: string; details?: JsonObject | undefined },
  node: string,
): JsonObject {
  return { node, ...details, code, message };
}

/** What templates see as `nodes.<id>`, from the nearest scope that has such a node; undefined if it has not run. */
async function viewOf(frame: Frame, id: string): Promise<JsonObject | undefined> {
  if (!Object.hasOwn(frame.scope.nodes, id)) return frame.outer && viewOf(frame.outer, id);
  const entry = await entryOf(frame, id);
  if (!entry) return undefined;
  if (entry.status === 'completed')
    return { output: await frame.journal.unpack(entry.output), files: entry.files ?? [] };
  return { error: errorView(await frame.journal.unpackFailure(entry.error), id) };
}

/** After an `error` exit, the step before gave its error. */
async function previousOf(frame: Frame, from: string): Promise<Json> {
  if (from === '') return frame.first();
  const view = await viewOf(frame, from);
  return view?.output ?? view?.error ?? null;
}

const topOf = (frame: Frame): Frame => (frame.outer ? topOf(frame.outer) : frame);

/** Holds what the step refers to, and nothing else. */
export async function contextFor(frame: Frame, reads: Reads, from: string): Promise<JsonObject> {
  const { id, agent, version, organization, createdAt, trigger } = frame.invocation.run;
  const nodes: JsonObject = {};
  const context: JsonObject = { ...frame.bindings };
  context.nodes = nodes;
  context.run = { id, agent, version, organization, startedAt: new Date(createdAt).toISOString() };
  const see = async (node: string): Promise<void> => {
    const view = await viewOf(frame, node);
    if (view) nodes[node] = view;
  };
  if (reads.nodes.length > 0) await Promise.all(reads.nodes.map(see));
  if (reads.trigger) context.trigger = await topOf(frame).journal.unpack(trigger);
  if (reads.previous) context.previous = await previousOf(frame, from);
  return context;
}
