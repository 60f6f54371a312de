import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { CambiumError, messageOf } from "@cambium/protocol";
import Sqlite from "better-sqlite3";
import { databaseFile } from "./account.ts";

type Value = string | number | Uint8Array | null;

/** Everything the account must remember. Each write is on disk when it returns. */
export interface Database {
  file: string;
  all<Row>(sql: string, ...values: Value[]): Row[];
  run(sql: string, ...values: Value[]): void;
  /** Does not wait for the disk: it outlasts a crash, but a power cut before the next write can take it back. */
  runUnsynced(sql: string, ...values: Value[]): void;
  transaction(work: () => void): void;
  /** JSON under a key. Setting `undefined` removes it. */
  get<T>(key: string): T | undefined;
  set(key: string, value: unknown): void;
  /** The values whose keys start with the prefix, by the rest of their key. */
  list<T>(prefix: string): [string, T][];
  close(): void;
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
  CREATE TABLE IF NOT EXISTS arrivals (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, room TEXT NOT NULL, arrival TEXT NOT NULL, set_aside_at INTEGER
  ) STRICT;
  CREATE INDEX IF NOT EXISTS arrivals_by_room ON arrivals (room, seq);
  CREATE TABLE IF NOT EXISTS key_records (
    db TEXT NOT NULL, store TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (db, store, key)
  ) STRICT;`;

export function openDatabase(directory: string): Database {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const lock = takeLock(directory);
  const file = databaseFile(directory);
  const db = openPrivately(file);
  try {
    db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; ${SCHEMA}`);
  } catch (error) {
    db.close();
    lock.close();
    const advice = "Restore it from a backup, or move it away to log in as a new device.";
    throw new CambiumError("config", `${file} cannot be opened: ${messageOf(error)}. ${advice}`, { cause: error });
  }

  const statements = new Map<string, Sqlite.Statement<Value[]>>();
  function statement(sql: string): Sqlite.Statement<Value[]> {
    const prepared = statements.get(sql) ?? db.prepare(sql);
    statements.set(sql, prepared);
    return prepared;
  }
  const all = <Row>(sql: string, ...values: Value[]): Row[] => statement(sql).all(...values) as Row[];
  const run = (sql: string, ...values: Value[]): void => void statement(sql).run(...values);

  return {
    file,
    all,
    run,
    runUnsynced(sql, ...values) {
      db.pragma("synchronous = NORMAL");
      try {
        run(sql, ...values);
      } finally {
        db.pragma("synchronous = FULL");
      }
    },
    transaction: (work) => db.transaction(work).immediate(),
    get(key) {
      const [row] = all<{ value: string }>("SELECT value FROM facts WHERE key = ?", key);
      return row && JSON.parse(row.value);
    },
    set(key, value) {
      if (value === undefined) run("DELETE FROM facts WHERE key = ?", key);
      else run("INSERT OR REPLACE INTO facts VALUES (?, ?)", key, JSON.stringify(value));
    },
    list(prefix) {
      const sql = "SELECT key, value FROM facts WHERE key >= ? AND key < ? ORDER BY key";
      const rows = all<{ key: string; value: string }>(sql, prefix, `${prefix}\u{10ffff}`);
      return rows.map(({ key, value }) => [key.slice(prefix.length), JSON.parse(value)]);
    },
    close() {
      db.close();
      lock.close();
    },
  };
}

/** Two processes with one device would corrupt its keys. The lock has its own file so that backups can read the data. */
function takeLock(directory: string): Sqlite.Database {
  const lock = openPrivately(join(directory, "matrix.lock"));
  try {
    return lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (cause) {
    lock.close();
    const message = `Another process is using the Matrix device in ${directory}. Stop that bot first.`;
    throw new CambiumError("config", message, { cause });
  }
}

function openPrivately(file: string): Sqlite.Database {
  try {
    closeSync(openSync(file, "wx", 0o600));
  } catch {
    // It exists, and opening it here would drop this process's locks on it. SQLite reports anything else.
  }
  return new Sqlite(file, { timeout: 1000 });
}
