import { chmodSync, copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { CambiumError } from "@cambium/protocol";
import Sqlite from "better-sqlite3";
import { isDamage, journalError } from "./failure.ts";
import { checkedVersion, takeExclusively } from "./migrate.ts";
import { MIGRATIONS } from "./schema.ts";

/**
 * Puts a copy in the place of the journal, or of another database whose newest version is `latest`. What was there is
 * kept under the name that is returned.
 */
export async function restoreJournal(
  file: string,
  backup: string,
  latest: number = MIGRATIONS.length,
): Promise<string | undefined> {
  verify(backup, latest);
  const replaced = existsSync(file) ? `${file}.replaced-${Date.now()}` : undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    if (replaced) refuseIfOpen(file);
    copyFileSync(backup, `${file}.restoring`);
    chmodSync(`${file}.restoring`, 0o600);
    for (const suffix of replaced ? ["", "-wal", "-shm"] : []) {
      if (existsSync(file + suffix)) renameSync(file + suffix, replaced + suffix);
    }
    renameSync(`${file}.restoring`, file);
    return replaced;
  } catch (error) {
    throw journalError(file, error);
  }
}

function verify(backup: string, latest: number): void {
  let db: Sqlite.Database | undefined;
  try {
    db = new Sqlite(backup, { readonly: true, fileMustExist: true });
    if (checkedVersion(db, latest) === 0 || db.pragma("integrity_check", { simple: true }) !== "ok") {
      throw new CambiumError(
        "journal",
        `${backup} is not a whole journal, so nothing was restored. Try another backup.`,
      );
    }
  } catch (error) {
    throw journalError(backup, error);
  } finally {
    db?.close();
  }
}

export function refuseIfOpen(file: string): void {
  const db = new Sqlite(file);
  try {
    takeExclusively(db, "restored");
  } catch (error) {
    // Damage is the usual reason to restore.
    if (!isDamage(error)) throw error;
  } finally {
    db.close();
  }
}
