import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CambiumError, type Database, type SqlValue as Value } from "@cambium/protocol";
import Sqlite from "better-sqlite3";
import { codeOf, isBusy, journalError } from "./failure.ts";
import { checkedVersion, migrate } from "./migrate.ts";

export const IN_MEMORY = ":memory:";
const BUSY_TIMEOUT_MS = 15_000;

export type { Database };

export async function openDatabase(file: string, migrations: readonly string[]): Promise<Database> {
  const db = await connect(file, migrations);
  const statements = new Map<string, Sqlite.Statement<Value[]>>();
  const statement = (sql: string): Sqlite.Statement<Value[]> => {
    const prepared = statements.get(sql) ?? db.prepare(sql);
    statements.set(sql, prepared);
    return prepared;
  };
  const transaction = db.transaction((work: () => unknown) => work()).immediate;
  let syncing = false;

  async function read<T>(work: () => T): Promise<T> {
    if (!db.open) throw new CambiumError("session_closed", "The journal is closed. Open it again to use it.");
    try {
      return work();
    } catch (error) {
      throw journalError(file, error);
    }
  }

  return {
    get: <Row>(sql: string, ...values: Value[]) => statement(sql).get(...values) as Row | undefined,
    all: <Row>(sql: string, ...values: Value[]) => statement(sql).all(...values) as Row[],
    run: (sql, ...values) => statement(sql).run(...values).changes,
    exec: (sql) => void db.exec(sql),
    read,
    write: <T>(work: () => T, { sync = false } = {}) =>
      read(() => {
        // WAL's NORMAL survives a killed process but can lose commits to a power cut.
        if (sync !== syncing) db.exec(`PRAGMA synchronous = ${sync ? "FULL" : "NORMAL"}`);
        syncing = sync;
        return transaction(work) as T;
      }),
    close: () => void db.close(),
  };
}

async function connect(file: string, migrations: readonly string[]): Promise<Sqlite.Database> {
  let db: Sqlite.Database | undefined;
  try {
    if (file !== IN_MEMORY) createPrivately(file);
    db = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
    checkedVersion(db, migrations.length);
    await enableWal(db);
    db.exec("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -2000");
    migrate(db, migrations);
    return db;
  } catch (error) {
    db?.close();
    throw journalError(file, error);
  }
}

/** SQLite gives its side files the database's mode. */
export function createPrivately(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    // Never open an existing file here: closing any descriptor of it would drop this process's locks on it.
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

/** Changing the journal mode ignores the busy timeout, which matters when processes race to create the database. */
async function enableWal(db: Sqlite.Database): Promise<void> {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      db.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
      await sleep(5 + Math.random() * 20);
    }
  }
}
