import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import { hasCode } from './files.ts';

/** Covers the whole data folder: the tables, the engine's executions, the blobs' names and the key file. */
export const DATABASE_FORMAT = 1;
const BUSY_TIMEOUT_MS = 10_000;

const SCHEMA = `
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS items (
    pk TEXT NOT NULL, sk TEXT NOT NULL, rev INTEGER NOT NULL, bytes INTEGER NOT NULL, expires_at INTEGER,
    body TEXT NOT NULL, PRIMARY KEY (pk, sk)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS expiring ON items (expires_at) WHERE expires_at IS NOT NULL;
  PRAGMA user_version = ${DATABASE_FORMAT};
  COMMIT;`;

/** SQLite does not apply the busy timeout to this switch, which processes that open a new file together compete for. */
function switchToWal(db: Database.Database): void {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      db.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (!hasCode(error, 'SQLITE_BUSY') || Date.now() > deadline) throw error;
    }
  }
}

function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  closeSync(openSync(path, 'a', 0o600));
}

export function openDatabase(path: string): Database.Database {
  if (path !== ':memory:' && !existsSync(path)) createPrivately(path);
  const db = new Database(path);
  try {
    db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = FULL`);
    const [version] = db.prepare('PRAGMA user_version').raw().get([]) as [number];
    if (version > DATABASE_FORMAT) {
      throw new Error(`a newer Stepwell wrote it (format ${version}; this one reads ${DATABASE_FORMAT})`);
    }
    switchToWal(db);
    if (version === 0) db.exec(SCHEMA);
    return db;
  } catch (cause) {
    db.close();
    const advice = cause instanceof Database.SqliteError ? 'Check the disk or restore the file' : 'Upgrade Stepwell';
    throw new Error(`Cannot open ${path}: ${(cause as Error).message}. ${advice}.`, { cause });
  }
}
