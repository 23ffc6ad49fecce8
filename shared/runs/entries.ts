import { roundUsd } from '../definition/prices.ts';
import type { Key } from '../platform/ports.ts';
import type { StepError } from '../values/errors.ts';
import type { FileReference } from '../values/file.ts';
import type { JsonObject } from '../values/json.ts';
import type { Packed } from '../workspace/packed.ts';
import { sortable } from '../workspace/records.ts';
import { type RunId, runPartition } from './run.ts';

export interface Usage {
  modelCalls: number;
  /** With those read from and written to a cache. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** Absent if the cost of any call is unknown. */
  costUsd?: number | undefined;
}

export function addUsage(a: Usage | undefined, b: Usage | undefined): Usage | undefined {
  if (!a || !b) return a ?? b;
  return {
    modelCalls: a.modelCalls + b.modelCalls,
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
    costUsd: a.costUsd === undefined || b.costUsd === undefined ? undefined : roundUsd(a.costUsd + b.costUsd),
  };
}

export const usageOf = (steps: readonly Trace[]): Usage | undefined =>
  steps.reduce<Usage | undefined>((sum, { usage }) => addUsage(sum, usage), undefined);

/** What a step's services note about it. */
export interface Trace {
  /** Set by a step that began in an earlier invocation. */
  startedAt?: number;
  usage?: Usage | undefined;
  model?: string;
  /** The reply came from a `scripted` connection, not from a model. */
  scripted?: true;
  /** Its `replyText` went to the user. */
  replied?: true;
  logs?: string[];
  childRuns?: string[];
  /** The run that had already sent this write, under the same `idempotencyKey`. */
  repeatOf?: string;
}

export interface Failure {
  code: string;
  message: string;
  details?: Packed<JsonObject> | undefined;
}

const MAX_MESSAGE_LENGTH = 2000;

export function shortMessage({ message }: StepError): string {
  return message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}… (cut short)` : message;
}

export type StepResult =
  | {
      status: 'completed';
      exit: string;
      output: Packed;
      input?: Packed | undefined;
      files?: FileReference[] | undefined;
      script?: Packed<string> | undefined;
      flag?: string | undefined;
    }
  /** With no exit, the failure ended its scope. */
  | { status: 'failed'; exit?: 'error' | undefined; error: Failure };

export type StepEntry = Trace &
  StepResult & {
    node: string;
    type: string;
    path: string;
    epoch: number;
    /** Its node's rank in its scope, after the ranks and indices of the containers around it. */
    order: number[];
    startedAt: number;
    endedAt: number;
  };

export const STEP_PREFIX = 'step#';
export const EFFECT_PREFIX = 'effect#';

/** Steps inside a container get partitions of their own, one for this many items or rounds. */
export const ITEMS_A_PARTITION = 100;

const innerPartition = (run: RunId, container: string, chunk: number): string =>
  `${runPartition(run)}#${container}#${chunk}`;

export const INNER_PREFIX = 'inner#';

/** Lists the partitions of one top-level container. */
export interface InnerRecord {
  node: string;
  chunks: number;
}

export const innerKey = (run: RunId, node: string): Key => ({ pk: runPartition(run), sk: INNER_PREFIX + node });

export const chunksFor = (occurrences: number): number => Math.ceil(occurrences / ITEMS_A_PARTITION);

export const innerPartitions = (run: RunId, { node, chunks }: InnerRecord): string[] =>
  Array.from({ length: chunks }, (_, chunk) => innerPartition(run, node, chunk));

function partitionOf(run: RunId, path: string): string {
  const inner = /^([^.[]+)(?:\[(\d+)\])?\./.exec(path);
  if (!inner) return runPartition(run);
  return innerPartition(run, inner[1] as string, Math.floor(Number(inner[2] ?? 0) / ITEMS_A_PARTITION));
}

const inOrder = (path: string): string =>
  path.includes('[') ? path.replace(/\[(\d+)\]/g, (_, index) => `[${sortable(Number(index), 6)}]`) : path;

export const stepKey = (run: RunId, path: string): Key => ({
  pk: partitionOf(run, path),
  sk: STEP_PREFIX + inOrder(path),
});

/** An effect is part of a step's work, such as `turn[4]` or `turn[4].call[1]`. With no name, the prefix of them all. */
export const effectKey = (run: RunId, path: string, name: string): Key => ({
  pk: partitionOf(run, path),
  sk: `${EFFECT_PREFIX}${inOrder(path)}#${inOrder(name)}`,
});

/** The reverse of `effectKey`. */
export function effectPlace({ sk }: Key): { path: string; name: string } {
  const [, path = '', name = ''] = sk.replace(/\[0+(?=\d)/g, '[').split('#');
  return { path, name };
}

/** The paths that the containers around a step may have, and its own. */
export function pathsAround(path: string): string[] {
  return [...[...path.matchAll(/[.[]/g)].map(({ index }) => path.slice(0, index)), path];
}
