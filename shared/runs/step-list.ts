import type { Page, Platform } from '../platform/ports.ts';
import { Refusal } from '../values/errors.ts';
import { read, readAll, readMany, readPage, type Stored, scan } from '../workspace/records.ts';
import {
  EFFECT_PREFIX,
  effectKey,
  INNER_PREFIX,
  type InnerRecord,
  innerPartitions,
  STEP_PREFIX,
  type StepEntry,
  stepKey,
} from './entries.ts';
import { type RunId, runPartition } from './run.ts';

const STEPS_A_PAGE = 200;

/** A container ends after what is inside it. */
export function inOrder({ order: a }: Pick<StepEntry, 'order'>, { order: b }: Pick<StepEntry, 'order'>): number {
  const at = a.findIndex((rank, index) => rank !== b[index]);
  return at === -1 || b[at] === undefined ? b.length - a.length : (a[at] as number) - b[at];
}

const innerRecords = ({ table }: Platform, run: RunId): Promise<InnerRecord[]> =>
  readAll<InnerRecord>(table, { pk: runPartition(run), prefix: INNER_PREFIX });

/** Every partition that holds steps of the run, its own last. */
export async function partitionsOf(platform: Platform, run: RunId): Promise<string[]> {
  return [...(await innerRecords(platform, run)).flatMap((inner) => innerPartitions(run, inner)), runPartition(run)];
}

/** Those of the run's own scope, in no order. */
export const topSteps = ({ table }: Platform, run: RunId): Promise<StepEntry[]> =>
  readAll<StepEntry>(table, { pk: runPartition(run), prefix: STEP_PREFIX });

/** The run's own steps, and between them the partitions of what ran inside its containers. */
async function outline(platform: Platform, run: RunId): Promise<{ top: StepEntry[]; parts: (StepEntry | string)[] }> {
  const [top, containers] = await Promise.all([topSteps(platform, run), innerRecords(platform, run)]);
  top.sort((a, b) => a.epoch - b.epoch || inOrder(a, b));
  const unplaced = new Map(containers.map((inner) => [inner.node, innerPartitions(run, inner)]));
  const parts = top.flatMap((entry) => {
    const inside = unplaced.get(entry.node) ?? [];
    unplaced.delete(entry.node);
    return [...inside, entry];
  });
  return { top, parts: [...parts, ...[...unplaced.values()].flat()] };
}

function readCursor(cursor = '0'): [part: number, after: string | undefined] {
  const [, part, after] = /^(\d{1,7})(?:\.([\w-]+))?$/.exec(cursor) ?? [];
  const key = after && Buffer.from(after, 'base64url').toString();
  if (part === undefined || key?.startsWith(STEP_PREFIX) === false) {
    throw new Refusal('invalid', 'This is not a `stepsCursor`. Pass the one from the page before.');
  }
  return [Number(part), key];
}

export interface StepPage extends Page<StepEntry> {
  /** All those of the run's own scope, on this page or not. */
  top: StepEntry[];
}

/** Every finished step, in order, a page at a time. */
export async function listSteps(platform: Platform, run: RunId, cursor?: string): Promise<StepPage> {
  const { top, parts } = await outline(platform, run);
  const items: StepEntry[] = [];
  let [at, after] = readCursor(cursor);
  while (at < parts.length && items.length < STEPS_A_PAGE) {
    const part = parts[at] as StepEntry | string;
    if (typeof part === 'string') {
      const page = await readPage<StepEntry>(platform.table, {
        pk: part,
        prefix: STEP_PREFIX,
        after,
        limit: STEPS_A_PAGE,
      });
      const steps = page.items.map(({ value }) => value);
      // Keys order an item's steps by name, so a page ends between two items where it can.
      const whole = page.cursor ? steps.findIndex(({ order }) => order[1] === steps.at(-1)?.order[1]) : 0;
      after = whole > 0 ? page.items[whole - 1]?.key.sk : page.cursor;
      items.push(...(whole > 0 ? steps.slice(0, whole) : steps).sort(inOrder));
      if (whole > 0) break;
    } else items.push(part);
    if (after === undefined) at += 1;
  }
  const rest = after === undefined ? '' : `.${Buffer.from(after).toString('base64url')}`;
  return { items, cursor: at < parts.length ? `${at}${rest}` : undefined, top };
}

export async function findStep({ table }: Platform, run: RunId, path: string): Promise<StepEntry | undefined> {
  return (await read<StepEntry>(table, stepKey(run, path)))?.value;
}

async function* effectsIn<T>({ table }: Platform, partitions: string[]): AsyncGenerator<Stored<T>> {
  for (const pk of partitions) yield* scan<T>(table, { pk, prefix: EFFECT_PREFIX });
}

/** The turns and calls of every step. */
export async function* scanEffects<T>(platform: Platform, run: RunId): AsyncGenerator<Stored<T>> {
  yield* effectsIn<T>(platform, await partitionsOf(platform, run));
}

/** The same, without those inside the containers that have ended. */
export async function* scanLiveEffects<T>(platform: Platform, run: RunId): AsyncGenerator<Stored<T>> {
  const containers = await innerRecords(platform, run);
  const ends = await readMany(
    platform.table,
    containers.map(({ node }) => stepKey(run, node)),
  );
  const inside = containers.flatMap((inner, at) => (ends[at] ? [] : innerPartitions(run, inner)));
  yield* effectsIn<T>(platform, [...inside, runPartition(run)]);
}

/** A step's turns and calls, in order. */
export function listEffects<T>(
  { table }: Platform,
  run: RunId,
  path: string,
  page: { cursor?: string | undefined; limit: number },
): Promise<Page<Stored<T>>> {
  const { pk, sk: prefix } = effectKey(run, path, '');
  return readPage<T>(table, { pk, prefix, after: page.cursor && prefix + page.cursor, limit: page.limit }).then(
    ({ items, cursor }) => ({
      items,
      cursor: cursor?.slice(prefix.length),
    }),
  );
}
