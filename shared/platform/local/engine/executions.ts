import type { Execution, Key, Page, Table } from '../../ports.ts';
import { readDocument, replaceDocument, UNWRITTEN, type Version } from './documents.ts';
import { dueAt, executionIn, idOf, type Progress } from './progress.ts';
import { KEEP_ENDED_SECONDS } from './quotas.ts';

const AGENDA = '~engine#agenda';
const INSTANT_DIGITS = 15;
const AGENDA_PAGE = 64;

/** An execution, and the stored version that its progress started from. */
export interface Held {
  execution: Execution;
  progress: Progress;
  version: Version;
  storedDueAt: number | undefined;
  /** Its first save, which is still under way when it begins to run. */
  firstSave?: Promise<unknown>;
}

const executionKey = (execution: Execution): Key => ({ pk: '~engine#executions', sk: idOf(execution) });
const sortable = (instant: number): string => String(instant).padStart(INSTANT_DIGITS, '0');
const agendaKey = (execution: Execution, at: number): Key => ({ pk: AGENDA, sk: sortable(at) + idOf(execution) });

export function unstored(execution: Execution, progress: Progress): Held {
  return { execution, progress, version: UNWRITTEN, storedDueAt: undefined };
}

export async function load(table: Table, execution: Execution): Promise<Held | undefined> {
  const stored = await readDocument(table, executionKey(execution));
  if (!stored) return undefined;
  const progress: Progress = JSON.parse(stored.text);
  return { execution, progress, version: stored.version, storedDueAt: dueAt(progress) };
}

/** Stores the progress with its place on the agenda. False if someone else has changed the execution meanwhile. */
export async function save(table: Table, held: Held): Promise<boolean> {
  const { execution, progress, storedDueAt } = held;
  const { phase } = progress;
  const expiresAt = phase.kind === 'ended' ? Math.ceil(phase.at / 1000) + KEEP_ENDED_SECONDS : undefined;
  const [writes, version] = replaceDocument(executionKey(execution), JSON.stringify(progress), held.version, expiresAt);
  const due = dueAt(progress);
  if (due !== storedDueAt) {
    if (storedDueAt !== undefined) writes.push({ delete: agendaKey(execution, storedDueAt) });
    if (due !== undefined) writes.push({ put: { ...agendaKey(execution, due), rev: 1, body: '' } });
  }
  if (!(await table.write(writes))) return false;
  held.version = version;
  held.storedDueAt = due;
  return true;
}

/** The open executions that are due from that instant on, earliest first. */
export async function* agenda(table: Table, from: number): AsyncGenerator<{ at: number; execution: Execution }> {
  for (let after: string | undefined = sortable(from); after !== undefined; ) {
    const { items, cursor }: Page<Key> = await table.query({ pk: AGENDA, after, limit: AGENDA_PAGE });
    for (const { sk } of items) {
      const execution = executionIn(sk.slice(INSTANT_DIGITS));
      if (execution) yield { at: Number(sk.slice(0, INSTANT_DIGITS)), execution };
    }
    after = cursor;
  }
}
