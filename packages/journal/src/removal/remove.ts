import { CambiumError, type Cursor, type SessionInfo } from "@cambium/protocol";
import type { Database } from "../database.ts";
import type { Locks } from "../locks.ts";
import { unindexSession } from "../search-index.ts";
import { REMNANT } from "../sessions.ts";
import { releaseBlobs } from "./blobs.ts";
import { forkPoints, withChildren } from "./family.ts";

export async function removeSessions(
  db: Database,
  lock: Locks,
  sessions: readonly string[],
  first?: (all: readonly SessionInfo[]) => Promise<void>,
): Promise<void> {
  const held = new Map<string, () => void>();
  function hold(): SessionInfo[] {
    const all = sessions.flatMap((session) => withChildren(db, session));
    for (const { id, key } of all) {
      const release = held.get(id) ?? lock(id);
      if (!release)
        throw new CambiumError("session_busy", `The session "${key ?? id}" is open. Close it and try again.`);
      held.set(id, release);
    }
    return all;
  }
  try {
    await db.read(hold);
    // Again, because an owner may have started a child just before it let go.
    const all = await db.read(hold);
    await first?.(all);
    await db.write(() => erase(db, [...held.keys()]), { sync: true });
  } finally {
    for (const release of held.values()) release();
  }
}

/** The remnants of earlier removals are judged again, since the last fork that needed one may be going now. */
function erase(db: Database, sessions: readonly string[]): void {
  const leaving = db.all<{ id: string }>(
    `SELECT id FROM sessions WHERE kind = '${REMNANT}' OR id IN (SELECT value FROM json_each(?))`,
    JSON.stringify(sessions),
  );
  const ids = new Set(leaving.map(({ id }) => id));
  const needed = new Map<string, Cursor>();
  // Youngest first, so that whether a fork stays is known before its origin is judged.
  for (const { fork, origin, cursor } of forkPoints(db).reverse()) {
    if (!ids.has(fork) || needed.has(fork)) needed.set(origin, Math.max(cursor, needed.get(origin) ?? 0));
  }
  for (const id of ids) eraseAfter(db, id, needed.get(id) ?? 0);
}

function eraseAfter(db: Database, session: string, kept: Cursor): void {
  const later = "WHERE session = ? AND cursor > ?";
  releaseBlobs(db, session);
  unindexSession(db, session, kept);
  db.run(`DELETE FROM outbox WHERE entry IN (SELECT id FROM entries ${later})`, session, kept);
  for (const table of ["entries", "labels"]) db.run(`DELETE FROM ${table} ${later}`, session, kept);
  for (const table of ["inbox", "outbox", "checkpoints"]) db.run(`DELETE FROM ${table} WHERE session = ?`, session);
  // What it has sent to another session, such as its output for a bot that is not running.
  db.run("UPDATE inbox SET body = NULL WHERE body IS NOT NULL AND body ->> '$.origin.sender' = ?", session);
  db.run("INSERT OR IGNORE INTO unscrubbed VALUES (?)", session);
  db.run(
    kept === 0
      ? "DELETE FROM sessions WHERE id = ?"
      : `UPDATE sessions SET kind = '${REMNANT}', key = NULL, head = NULL, title = '', parent_session = NULL WHERE id = ?`,
    session,
  );
}
