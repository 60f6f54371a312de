import { CambiumError } from "@cambium/protocol";
import Sqlite from "better-sqlite3";
import { createPrivately } from "../database.ts";

const BUSY_TIMEOUT_MS = 15_000;

export interface Snapshots extends Disposable {
  /** Writes a database as it was, checks the copy, and gives the version of its schema. */
  copy(file: string, to: string): Promise<number>;
}

/**
 * Fixes databases at one instant, as a crash would leave them. Their writers wait only while the read transactions
 * begin, and not while anything is copied.
 */
export function takeSnapshots(files: readonly string[]): Snapshots {
  const readers = new Map<string, Sqlite.Database>();
  const writers: Sqlite.Database[] = [];
  const open = (file: string): Sqlite.Database => new Sqlite(file, { fileMustExist: true, timeout: BUSY_TIMEOUT_MS });
  const release = (): void => {
    for (const db of readers.values()) db.close();
  };
  let current = "";
  try {
    for (current of files.length > 1 ? files : []) {
      writers.push(open(current));
      writers.at(-1)?.exec("BEGIN IMMEDIATE");
    }
    for (current of files) {
      readers.set(current, open(current));
      readers.get(current)?.exec("BEGIN; SELECT count(*) FROM sqlite_schema");
    }
  } catch (error) {
    release();
    throw unreadable(current, String(error));
  } finally {
    for (const db of writers) db.close();
  }

  return {
    async copy(file, to) {
      createPrivately(to);
      await readers.get(file)?.backup(to, { progress: () => 4096 });
      const copy = new Sqlite(to);
      try {
        const verdict = copy.pragma("quick_check(1)", { simple: true });
        if (verdict !== "ok") throw unreadable(file, String(verdict));
        return Number(copy.pragma("user_version", { simple: true }));
      } finally {
        copy.close();
      }
    },
    [Symbol.dispose]: release,
  };
}

function unreadable(file: string, why: string): CambiumError {
  return new CambiumError(
    "journal",
    `${file} is damaged or kept locked (${why}), so no backup was made. Close what holds it, or restore an earlier backup.`,
  );
}
