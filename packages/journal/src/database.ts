import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CambiumError, type Database, errnoOf, type SqlValue as Value } from "@cambium/protocol";
import Sqlite from "better-sqlite3";
import { isBusy, journalError } from "./failure.ts";
import { groupCommit } from "./group-commit.ts";
import { checkedVersion, migrate } from "./migrate.ts";

export const IN_MEMORY = ":memory:";
const BUSY_TIMEOUT_MS = 15_000;

export type { Database };

export interface DatabaseOptions {
  /** For a process with many sessions at work: writes wait for the event loop's turn to end, and share a commit. */
  grouped?: boolean;
}

export async function openDatabase(
  file: string,
  migrations: readonly string[],
  options: DatabaseOptions = {},
): Promise<Database> {
  const db = await connect(file, migrations);
  const statements = new Map<string, Sqlite.Statement<Value[]>>();
  const statement = (sql: string): Sqlite.Statement<Value[]> => {
    const prepared = statements.get(sql) ?? db.prepare(sql);
    statements.set(sql, prepared);
    return prepared;
  };
  const transaction = db.transaction((work: () => unknown) => work()).immediate;
  const group = options.grouped ? groupCommit({ run: transact, isOpen: () => db.inTransaction }) : undefined;
  // What a savepoint would undo is otherwise written to a temporary file.
  if (group) db.exec("PRAGMA temp_store = MEMORY");
  let syncing = false;

  function transact<T>(work: () => T, sync: boolean): T {
    if (sync !== syncing && !db.inTransaction) {
      // WAL's NORMAL survives a killed process but can lose commits to a power cut.
      db.exec(`PRAGMA synchronous = ${sync ? "FULL" : "NORMAL"}`);
      syncing = sync;
    }
    return transaction(work) as T;
  }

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
    write: (work, { sync = false } = {}) =>
      group && db.open
        ? group.write(work, sync).catch((error: unknown) => Promise.reject(journalError(file, error)))
        : read(() => transact(work, sync)),
    close() {
      group?.flush();
      db.close();
    },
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
    if (errnoOf(error) !== "EEXIST") throw error;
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
