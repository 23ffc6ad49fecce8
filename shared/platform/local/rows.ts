import type Database from 'libsql';
import type { Item, Key, Query } from '../ports.ts';

type Row = [sk: string, rev: number, body: string, expiresAt: number | null];
type Statement = Database.Statement<unknown[]>;

/** Rows cross as JSON, which is quicker than the driver's columns and does not cut text at a NUL. */
const ROW = 'json_array(sk, rev, body, expires_at)';
const AT_KEY = 'pk = ? AND sk = ?';
const IN_RANGE = 'pk = ? AND sk >= CAST(? AS TEXT) AND sk < CAST(? AS TEXT)';
/** No UTF-8 text holds this byte. */
const PAST_ALL_TEXT = Buffer.of(0xff);

function itemOf(pk: string, [sk, rev, body, expiresAt]: Row): Item {
  return expiresAt === null ? { pk, sk, rev, body } : { pk, sk, rev, body, expiresAt };
}

function range({ pk, prefix = '', after, descending }: Query): [string, Buffer, Buffer] {
  const from = Buffer.from(prefix);
  const to = Buffer.concat([from, PAST_ALL_TEXT]);
  if (after === undefined) return [pk, from, to];
  const edge = Buffer.from(descending ? after : `${after}\0`);
  return descending ? [pk, from, edge.compare(to) < 0 ? edge : to] : [pk, edge.compare(from) > 0 ? edge : from, to];
}

/** The SQL behind the table. */
export class Rows {
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Statement>();

  constructor(db: Database.Database) {
    this.#db = db;
  }

  get({ pk, sk }: Key): Item | undefined {
    const row = this.#read<Row>(`SELECT ${ROW} FROM items WHERE ${AT_KEY}`, [pk, sk]);
    return row && itemOf(pk, row);
  }

  isEmpty(pk: string): boolean {
    return this.#prepared('SELECT 1 FROM items WHERE pk = ? LIMIT 1').get([pk]) === undefined;
  }

  /** Changes whenever another connection has committed. */
  outsideVersion(): number {
    return (this.#prepared('PRAGMA data_version').get([]) as [number])[0];
  }

  sizes(query: Query, limit: number): number[] {
    return this.#scan<number>('bytes', query, limit);
  }

  page(query: Query, limit: number): Item[] {
    return this.#scan<Row>(ROW, query, limit).map((row) => itemOf(query.pk, row));
  }

  put({ pk, sk, rev, body, expiresAt }: Item, bytes: number): void {
    this.#run('INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?)', [pk, sk, rev, bytes, expiresAt ?? null, body]);
  }

  delete({ pk, sk }: Key): void {
    this.#run(`DELETE FROM items WHERE ${AT_KEY}`, [pk, sk]);
  }

  deleteExpired(epochSeconds: number): number {
    return this.#run('DELETE FROM items WHERE expires_at < ?', [epochSeconds]);
  }

  transaction<T>(work: () => T): T {
    this.#db.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.#db.exec('COMMIT');
      return result;
    } catch (error) {
      // After some faults, a full disk among them, SQLite has rolled back by itself.
      if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
      throw error;
    }
  }

  close(): void {
    // The driver keeps the file open until its statements are collected, so the log is folded in here.
    this.#statements.clear();
    try {
      this.#db.exec('PRAGMA wal_checkpoint(PASSIVE)');
    } finally {
      this.#db.close();
    }
  }

  #scan<T>(column: string, query: Query, limit: number): T[] {
    const rows = `SELECT * FROM items WHERE ${IN_RANGE} ORDER BY sk ${query.descending ? 'DESC' : 'ASC'} LIMIT ?`;
    return this.#read<T[]>(`SELECT json_group_array(${column}) FROM (${rows})`, [...range(query), limit]) ?? [];
  }

  #read<T>(sql: string, parameters: unknown[]): T | undefined {
    const row = this.#prepared(sql).get(parameters) as [string] | undefined;
    return row && JSON.parse(row[0]);
  }

  #run(sql: string, parameters: unknown[]): number {
    return this.#prepared(sql).run(parameters).changes;
  }

  #prepared(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#db.prepare<unknown[]>(sql);
      if (statement.reader) statement.raw();
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}
