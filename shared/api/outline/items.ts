import type { AgentNode, Scope } from '../../definition/agent.ts';
import {
  effectKey,
  type InnerRecord,
  ITEMS_A_PARTITION,
  innerKey,
  type StepEntry,
  stepKey,
} from '../../runs/entries.ts';
import { BODY } from '../../steps/step.ts';
import { asText, isJsonObject, type Json } from '../../values/json.ts';
import { MAX_CONCURRENCY } from '../../worker/containers/body.ts';
import type { PoolState } from '../../worker/containers/pool.ts';
import { loadPool, UNSTARTED } from '../../worker/containers/pool-store.ts';
import { type Packed, unpack } from '../../workspace/packed.ts';
import { read, readPage } from '../../workspace/records.ts';
import { type Occurrence, readLines, type Sight } from './lines.ts';
import type { ItemsView, ItemView } from './views.ts';

/** The most step records that one request asks for, of one container. */
const MAX_KEYS = 3000;
const LABEL_LENGTH = 160;

/** Of what a `forEach`, a `parallel` or a `while` stores as it goes. */
interface Progress {
  items?: Packed<Json[]>;
  pool?: Packed<PoolState>;
  round?: number;
}

/** A container, as far as it has come. */
export interface Extent {
  node: AgentNode;
  path: string;
  status: Occurrence['status'];
  /** Every item below this index has begun. */
  begun: number;
  list: Packed<Json[]> | undefined;
  /** How long that list is, while the container is open. */
  count?: number | undefined;
  /** The items that waited when it was last interrupted. */
  parked: ReadonlySet<number>;
}

const bodyOf = ({ scopes }: AgentNode): Scope => scopes?.[BODY] as Scope;

/** Which item of the loop at `path` the text begins with a path in. */
export const indexIn = (path: string, text: string | undefined): number | undefined =>
  text?.startsWith(`${path}[`) ? Number(/^\d{1,6}/.exec(text.slice(path.length + 1))?.[0] ?? 0) : undefined;

/** A blob is named by its content, so the list that is being watched is read once. */
let lastList: { blob: string; items: Json[] } | undefined;
const lengths = new Map<string, number>();

async function listOf({ platform }: Sight, list: Packed<Json[]>): Promise<Json[]> {
  if ('value' in list) return list.value;
  if (lastList?.blob === list.blob) return lastList.items;
  const items = await unpack<Json[]>(platform.blobs, list);
  lastList = { blob: list.blob, items };
  if (lengths.size >= 1000) lengths.clear();
  lengths.set(list.blob, items.length);
  return items;
}

const lengthOf = async (sight: Sight, list: Packed<Json[]>): Promise<number> =>
  ('blob' in list ? lengths.get(list.blob) : undefined) ?? (await listOf(sight, list)).length;

/** One past the last item that has finished a step. Items begin in order, so its partition is found by halving. */
async function reachOf({ platform: { table }, run }: Sight, path: string): Promise<number> {
  const prefix = `${stepKey(run, path).sk}[`;
  async function reachIn(chunk: number): Promise<number> {
    const { pk } = stepKey(run, `${path}[${chunk * ITEMS_A_PARTITION}].`);
    const { items } = await readPage<StepEntry>(table, { pk, prefix, limit: 1, descending: true });
    return (indexIn(path, items[0]?.value.path) ?? -1) + 1;
  }
  const chunks = path.includes('.') ? 1 : ((await read<InnerRecord>(table, innerKey(run, path)))?.value.chunks ?? 0);
  let reach = 0;
  for (let [low, high, at] = [0, chunks - 1, chunks - 1]; low <= high; at = (low + high) >> 1) {
    const found = await reachIn(at);
    if (found === 0) high = at - 1;
    else [reach, low] = [found, at + 1];
  }
  return reach;
}

const range = (from: number, to: number): number[] =>
  Array.from({ length: Math.max(0, to - from) }, (_, n) => from + n);

export async function readItems(sight: Sight, extent: Extent, indices: number[]): Promise<ItemView[]> {
  const { node, path, status, begun, parked } = extent;
  const branches = node.type === 'parallel' ? Object.entries(node.scopes ?? {}) : [];
  const items = indices.map((index) => {
    const [label, scope = bodyOf(node)] = branches[index] ?? [];
    return { index, label, scope, path: label === undefined ? `${path}[${index}]` : `${path}.${label}` };
  });
  const started = items.filter(({ index }) => index < begun);
  const lines = await readLines(
    sight,
    started.map((item) => ({ ...item, prefix: `${item.path}.`, status: parked.has(item.index) ? 'waiting' : status })),
  );
  return items.map(({ scope: _scope, ...item }, at) => {
    const steps = lines[at] ?? [];
    return { ...item, status: steps.at(-1)?.status ?? 'pending', steps };
  });
}

/** An item leaves no record until its first step ends, so the places that are free must hold the next ones. */
async function withUnrecorded(sight: Sight, extent: Extent): Promise<number> {
  const { node, begun, count = Infinity } = extent;
  const places = Math.min(Number(node.settings.concurrency ?? 1), MAX_CONCURRENCY);
  const latest = await readItems(sight, extent, range(Math.max(0, begun - Math.min(places, itemsARead(node))), begun));
  // A `while` holds its one place also for a round that waits.
  const busy = latest.filter(({ status }) => status === 'running' || (status === 'waiting' && node.type === 'while'));
  return Math.min(count, begun + places - busy.length);
}

/** Its reads grow with the logarithm of the number of items at most. */
export async function measure(sight: Sight, node: AgentNode, path: string, status: Extent['status']): Promise<Extent> {
  const { platform, run, waits } = sight;
  const isParallel = node.type === 'parallel';
  const [stored, reach] = await Promise.all([
    read<Progress>(platform.table, effectKey(run, path, 'progress')),
    isParallel ? 0 : reachOf(sight, path),
  ]);
  const { items, pool: packed, round = -1 } = stored?.value ?? {};
  const list = isParallel ? undefined : items;
  const count = list && status !== 'cancelled' ? await lengthOf(sight, list) : undefined;
  // A run waits only once every item has begun, so then the pool has nothing to add.
  const pool = packed && status !== 'waiting' ? await loadPool({ backend: platform }, packed) : UNSTARTED;
  const waiting = status === 'running' ? pool.parked.filter(([, , kind]) => kind === 'waiting') : [];
  const asking = waits.map((wait) => (indexIn(path, wait.path) ?? -1) + 1);
  const branches = isParallel && stored ? Object.keys(node.scopes ?? {}).length : 0;
  const begun = Math.max(reach, branches, round + 1, pool.next, ...asking, status === 'waiting' ? (count ?? 0) : 0);
  const extent = { node, path, status, begun, list, count, parked: new Set(waiting.map(([index]) => index)) };
  const isAtWork = status === 'running' && !isParallel && begun !== count && stored;
  return isAtWork ? { ...extent, begun: await withUnrecorded(sight, extent) } : extent;
}

const itemsARead = (node: AgentNode): number =>
  Math.ceil(MAX_KEYS / Math.max(...Object.values(node.scopes ?? {}).map(({ nodes }) => Object.keys(nodes).length)));

/** A record is known by its plain values, such as a number and a vendor. */
function labelOf(item: Json): string {
  const plain = Object.values(isJsonObject(item) ? item : {}).filter(
    (value) => value !== null && !Array.isArray(value) && !isJsonObject(value),
  );
  return (plain.length > 0 ? plain : [item]).map(asText).join(' · ').slice(0, LABEL_LENGTH).toWellFormed();
}

export interface ItemQuery {
  cursor: number;
  limit: number;
  status?: ItemView['status'] | undefined;
}

/** With a `status`, a page may be short or empty and still have more after it. */
export async function pageOfItems(sight: Sight, extent: Extent, query: ItemQuery): Promise<ItemsView> {
  const { cursor: from, limit, status } = query;
  const list = extent.list && (await listOf(sight, extent.list));
  const count = list?.length ?? extent.begun;
  const last = status === undefined || status === 'pending' ? count : Math.min(count, extent.begun);
  const to = Math.min(last, from + Math.min(itemsARead(extent.node), status ? Infinity : limit));
  const found = (await readItems(sight, extent, range(from, to))).filter(
    (item) => item.status === (status ?? item.status),
  );
  const next = found[limit]?.index ?? to;
  const items = found.slice(0, limit).map((item) =>
    list
      ? {
          ...item,
          label: labelOf(list[item.index] ?? null),
        }
      : item,
  );
  return { items, count, cursor: next < last ? String(next) : null };
}

export const readBranches = (sight: Sight, extent: Extent): Promise<ItemView[]> =>
  readItems(sight, extent, range(0, extent.begun));
