import type { PROJECT_STATUSES, TASK_STATUSES } from '../definition/workspace-tools.ts';
import type { Key, Page, Platform } from '../platform/ports.ts';
import { Refusal } from '../values/errors.ts';
import { read, type Stored, siftPage } from './records.ts';

// What agents leave for people. It outlasts the runs that made it.

export type Stamp = { at: string; agent: string; runId: string };

type Stamped = { id: string; created: Stamp; updated: Stamp };

export type Items = {
  document: Stamped & { title: string; version: number; length: number };
  project: Stamped & { name: string; description: string; status: (typeof PROJECT_STATUSES)[number] };
  task: Stamped & {
    title: string;
    description: string;
    status: (typeof TASK_STATUSES)[number];
    assignee: string | null;
    due: string | null;
    projectId: string | null;
  };
};

export type Kind = keyof Items;

export const itemKey = (organization: string, kind: Kind, id: string): Key => ({
  pk: `${organization}#${kind}s`,
  sk: id,
});

export async function readItem<K extends Kind>(
  { table }: Platform,
  organization: string,
  kind: K,
  id: string,
): Promise<Stored<Items[K]>> {
  const stored = id.length <= 100 && (await read<Items[K]>(table, itemKey(organization, kind, id)));
  if (!stored) throw new Refusal('not_found', `There is no ${kind} "${id}". List the ${kind}s to find its id.`);
  return stored;
}

export interface ItemFilter {
  cursor?: string | undefined;
  limit: number;
  titleContains?: string | undefined;
  status?: string | undefined;
  assignee?: string | undefined;
  projectId?: string | undefined;
}

function passes(item: Record<string, unknown>, { titleContains, status, assignee, projectId }: ItemFilter): boolean {
  const wanted = Object.entries({ status, assignee: assignee?.toLowerCase(), projectId });
  if (wanted.some(([field, value]) => value !== undefined && (item[field] ?? '') !== value)) return false;
  return !titleContains || String(item.title).toLowerCase().includes(titleContains.toLowerCase());
}

/** Newest first. */
export async function listItems<K extends Kind>(
  { table }: Platform,
  organization: string,
  kind: K,
  filter: ItemFilter,
): Promise<Page<Items[K]>> {
  const { pk } = itemKey(organization, kind, '');
  const query = { pk, after: filter.cursor, limit: Math.max(filter.limit + 1, 100), descending: true };
  return siftPage<Items[K]>(table, query, { limit: filter.limit, keeps: (item) => passes(item, filter) });
}
