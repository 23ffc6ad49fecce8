import pLimit from 'p-limit';
import { addUsage, effectKey, type Failure } from '../../runs/entries.ts';
import { HandBack, Pause } from '../../runs/interruptions.ts';
import type { EachLoop } from '../../steps/services.ts';
import { BODY } from '../../steps/step.ts';
import { StepError } from '../../values/errors.ts';
import { type Json, type JsonObject, jsonEquals } from '../../values/json.ts';
import type { Packed } from '../../workspace/packed.ts';
import { abandonInside } from '../abandon.ts';
import { errorView } from '../frame.ts';
import { announce, type Body, type Container, MAX_CONCURRENCY, openBody, runBody } from './body.ts';
import { Pool, type PoolState } from './pool.ts';
import { dropPool, loadPool, packPool, UNSTARTED } from './pool-store.ts';

/** Stored when the container begins, and whenever it is interrupted. The journal alone would give the same, more slowly. */
interface Progress {
  kind: 'progress';
  startedAt: number;
  epoch: number;
  items: Packed<Json[]>;
  pool: Packed<PoolState>;
  /** It has failed, and what was left waiting inside is being closed. */
  failure?: Failure;
  /** Set by a retry that does the whole loop again: the items that have sent a write. */
  written?: Packed<number[]>;
}

interface FanOut extends Omit<EachLoop, 'as'> {
  bodyOf(item: Json, index: number): Body;
}

/** A write is recorded under its index, so that must still mean the same item. */
async function itemsOnRetry({ place: { journal, path } }: Container, stored: Progress, fan: FanOut): Promise<Json[]> {
  const before = await journal.unpack(stored.items);
  if (!stored.written) return before;
  const items = fan.items();
  const moved = (await journal.unpack(stored.written)).find(
    (index) => index >= items.length || !jsonEquals(items[index] ?? null, before[index] ?? null),
  );
  if (moved === undefined) return items;
  throw new StepError(
    'items_changed',
    `${path}[${moved}] has sent a write, and is now another item. Put the list back as it was, or start a new run for what is left.`,
  );
}

/** How many items to announce before this one begins. Whoever lists the steps reads every announced partition. */
function reach(index: number, count: number): number {
  let items = 1000;
  while (items <= index) items *= 2;
  return Math.min(items, count);
}

async function begin(container: Container, fan: FanOut): Promise<Progress> {
  const { backend, run, path, journal } = container.place;
  const key = effectKey(run, path, 'progress');
  const stored = await journal.get<Progress>(key);
  if (stored?.epoch === run.epoch) return stored;
  const items = stored ? await itemsOnRetry(container, stored, fan) : fan.items();
  const startedAt = stored?.startedAt ?? backend.clock.now();
  const pool = { value: UNSTARTED };
  const progress: Progress = { kind: 'progress', startedAt, epoch: run.epoch, items: await journal.pack(items), pool };
  await announce(container, reach(0, items.length));
  journal.stage(key, progress);
  return progress;
}

async function fanOut(container: Container, fan: FanOut): Promise<Json[]> {
  const { place } = container;
  const { journal, trace } = place;
  const progress = await begin(container, fan);
  const save = (changes: Partial<Progress>): void =>
    journal.stage(effectKey(place.run, place.path, 'progress'), { ...progress, ...changes });
  trace.startedAt = progress.startedAt;
  const items = await journal.unpack(progress.items);
  const bodyAt = (index: number): Body => fan.bodyOf(items[index] ?? null, index);
  const outputs = new Map<number, Json>();
  let failed = false;
  const halted = (): boolean => failed || (place.halted?.() ?? false);

  let announced = reach(0, items.length);

  async function run(index: number): Promise<void> {
    if (index >= announced) {
      await announce(container, reach(index, items.length));
      await journal.flush();
      announced = Math.max(announced, reach(index, items.length));
    }
    const result = await runBody(await openBody(container, { ...bodyAt(index), halted }));
    trace.usage = addUsage(trace.usage, result.usage);
    failed ||= 'error' in result && !fan.collect;
    if ('error' in result && !fan.collect) throw result.error;
    outputs.set(index, 'error' in result ? { error: errorView(result.error, place.node) } : result.output);
  }

  const prefixOf = (index: number): string => `${place.path}${bodyAt(index).suffix}.`;
  const concurrency = Math.min(fan.concurrency, MAX_CONCURRENCY);
  const pool = new Pool(
    place,
    { count: items.length, concurrency, prefixOf, run },
    await loadPool(place, progress.pool),
  );
  try {
    if (progress.failure) throw await journal.unpackFailure(progress.failure);
    await pool.run();
  } catch (error) {
    if (error instanceof Pause || error instanceof HandBack) {
      save({ pool: await packPool(place, pool.state) });
      await journal.flush();
      await dropPool(place, progress.pool);
    }
    if (error instanceof StepError) {
      save({ failure: await journal.packFailure(error) });
      await journal.flush();
      // The item that failed counts as parked, and has nothing open.
      await abandonInside(place, progress.failure !== undefined || pool.state.parked.length > 1);
    }
    throw error;
  }
  // Those that ended in an earlier invocation are read back from the journal.
  await pLimit(MAX_CONCURRENCY).map(
    [...items.keys()].filter((index) => !outputs.has(index)),
    run,
  );
  return items.map((_, index) => outputs.get(index) ?? null);
}

export function each(container: Container, { as = 'item', ...loop }: EachLoop): Promise<Json[]> {
  return fanOut(container, {
    ...loop,
    bodyOf: (item, index) => ({
      scope: BODY,
      suffix: `[${index}]`,
      index,
      previous: item,
      bindings: { item, index, [as]: item },
    }),
  });
}

export async function branches(container: Container): Promise<JsonObject> {
  const { node, previous } = container;
  const names = Object.keys(node.scopes ?? {});
  const outputs = await fanOut(container, {
    items: () => names,
    concurrency: names.length,
    collect: false,
    bodyOf: (name, index) => ({ scope: String(name), suffix: `.${name}`, index, previous }),
  });
  return Object.fromEntries(names.map((name, index) => [name, outputs[index] ?? null]));
}
