import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { createPrivately } from "./database.ts";
import { isBusy } from "./failure.ts";

/** Takes a named lock and returns its release, or `undefined` when someone else holds it. */
export type Locks = (name: string) => (() => void) | undefined;

/**
 * Node has no file locks of its own, but an exclusive transaction on an empty SQLite file is one, on every platform.
 * The operating system drops it with the process, and child processes do not inherit it.
 */
export function fileLocks(folder: string): Locks {
  return (name) => {
    const file = join(folder, name);
    createPrivately(file);
    // The short wait covers an owner that was just killed and is still being torn down.
    const db = new Sqlite(file, { timeout: 200 });
    try {
      db.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
      return () => void db.close();
    } catch (error) {
      db.close();
      if (isBusy(error)) return undefined;
      throw error;
    }
  };
}

export function memoryLocks(): Locks {
  const held = new Set<string>();
  return (name) => {
    if (held.has(name)) return undefined;
    held.add(name);
    return () => void held.delete(name);
  };
}
