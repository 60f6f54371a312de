import type { Submission } from "@cambium/protocol";
import type { Database } from "./database.ts";
import { requireSession } from "./sessions.ts";

export function insertSubmission(db: Database, session: string, submission: Submission): boolean {
  requireSession(db, session);
  const sql = "INSERT OR IGNORE INTO inbox (session, key, at, body) VALUES (?, ?, ?, ?)";
  return db.run(sql, session, submission.key, Date.now(), JSON.stringify(submission)) > 0;
}

export function waitingSubmissions(db: Database, session: string): Submission[] {
  return db
    .all<{ body: string }>("SELECT body FROM inbox WHERE session = ? AND body IS NOT NULL ORDER BY position", session)
    .map((row) => JSON.parse(row.body));
}

/** Takes all of the keys, or none if one of them is not waiting. */
export function consumeSubmissions(db: Database, session: string, keys: readonly string[]): boolean {
  const waiting = "SELECT 1 FROM inbox WHERE session = ? AND key = ? AND body IS NOT NULL";
  if (!keys.every((key) => db.get(waiting, session, key))) return false;
  for (const key of keys) db.run("UPDATE inbox SET body = NULL WHERE session = ? AND key = ?", session, key);
  return true;
}
