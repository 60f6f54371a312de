import type { Family, SessionInfo } from "@cambium/protocol";
import type { Database } from "../database.ts";
import { REMNANT, requireSession } from "../sessions.ts";

/** A session and its children at any depth, oldest first. */
export function withChildren(db: Database, session: string): SessionInfo[] {
  return sessionsOf(
    db,
    `WITH RECURSIVE tree (id) AS (SELECT ? UNION SELECT s.id FROM tree JOIN sessions s ON s.parent_session = tree.id)
     SELECT id FROM tree LEFT JOIN sessions s USING (id) ORDER BY s.rowid`,
    session,
  );
}

/** Every fork, oldest first, with the session and the cursor of the entry that it began from. */
export function forkPoints(db: Database): { fork: string; origin: string; cursor: number }[] {
  return db.all(
    `SELECT s.id AS fork, e.session AS origin, e.cursor FROM sessions s CROSS JOIN entries e ON e.id = s.forked_from
     ORDER BY s.rowid`,
  );
}

export function familyOf(db: Database, session: string): Promise<Family> {
  return db.read(() => {
    const sessions = withChildren(db, session);
    const points = forkPoints(db);
    const sharing = new Set(sessions.map(({ id }) => id));
    const forks: SessionInfo[] = [];
    // A fork is younger than its origin, so one pass finds the forks of forks.
    for (const { fork, origin } of points) {
      if (!sharing.has(origin) || sharing.has(fork)) continue;
      sharing.add(fork);
      forks.push(requireSession(db, fork));
    }
    function originOf(id: string): SessionInfo | undefined {
      const point = points.find(({ fork }) => fork === id);
      const origin = point && requireSession(db, point.origin);
      return origin?.kind === REMNANT ? originOf(origin.id) : origin;
    }
    return { sessions, forks: forks.filter(({ kind }) => kind !== REMNANT), origin: originOf(session) };
  });
}

export function idleSessions(db: Database, since: number): Promise<SessionInfo[]> {
  return db.read(() =>
    sessionsOf(
      db,
      `WITH RECURSIVE active (id) AS (
         SELECT id FROM sessions WHERE updated_at >= ?
         UNION SELECT session FROM inbox WHERE body IS NOT NULL AND at >= ?
         UNION SELECT parent_session FROM active JOIN sessions USING (id) WHERE parent_session IS NOT NULL
       )
       SELECT id FROM sessions WHERE parent_session IS NULL AND kind != '${REMNANT}' AND id NOT IN active
       ORDER BY updated_at`,
      ...[since, since],
    ),
  );
}

function sessionsOf(db: Database, sql: string, ...values: (string | number)[]): SessionInfo[] {
  return db.all<{ id: string }>(sql, ...values).map(({ id }) => requireSession(db, id));
}
