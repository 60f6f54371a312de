import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { createPrivately } from "./database.ts";
import { isBusy } from "./failure.ts";

export interface Locks {
  /** Takes a named lock and returns its release, or `undefined` when someone else holds it. */
  (name: string): (() => void) | undefined;
  held(name: string): boolean;
}

/**
 * Node has no file locks of its own, but an exclusive transaction on an empty SQLite file is one, on every platform.
 * The operating system drops it with the process, and child processes do not inherit it.
 */
export function fileLocks(folder: string): Locks {
  function take(name: string): (() => void) | undefined {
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
  }

  function held(name: string): boolean {
    const file = join(folder, name);
    if (!existsSync(file)) return false;
    const db = new Sqlite(file, { timeout: 0 });
    try {
      db.pragma("schema_version");
      return false;
    } catch (error) {
      if (isBusy(error)) return true;
      throw error;
    } finally {
      db.close();
    }
  }

  return Object.assign(take, { held });
}

export function memoryLocks(): Locks {
  const held = new Set<string>();
  function take(name: string): (() => void) | undefined {
    if (held.has(name)) return undefined;
    held.add(name);
    return () => void held.delete(name);
  }
  return Object.assign(take, { held: (name: string) => held.has(name) });
}
