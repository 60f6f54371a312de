import Sqlite from "better-sqlite3";
import { journalError } from "../failure.ts";
import { checkedVersion } from "../migrate.ts";

/** Gives a database's schema version without upgrading it. One that is damaged, foreign or past `latest` is an error. */
export function inspectDatabase(file: string, latest: number): number {
  let db: Sqlite.Database | undefined;
  try {
    db = new Sqlite(file, { fileMustExist: true });
    const version = checkedVersion(db, latest);
    const verdict = db.pragma("quick_check(1)", { simple: true });
    if (verdict !== "ok") throw new Sqlite.SqliteError(String(verdict), "SQLITE_CORRUPT");
    return version;
  } catch (error) {
    throw journalError(file, error);
  } finally {
    db?.close();
  }
}
