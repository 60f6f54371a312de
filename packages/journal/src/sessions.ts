import { CambiumError, type Journal, type NewSession, randomId, type SessionInfo } from "@cambium/protocol";
import type { Database } from "./database.ts";

const COLUMNS = `id, key, kind, cwd, head, title, turns, created_at AS createdAt, updated_at AS updatedAt,
  parent_session AS parentSession, parent_call AS parentCall`;

/** The kind of what is left of a removed session while forks share its first entries. Nothing finds or lists it. */
export const REMNANT = "remnant";

interface Row extends Omit<SessionInfo, "parent"> {
  parentSession: string | null;
  parentCall: string | null;
}

function toInfo({ parentSession, parentCall, ...row }: Row): SessionInfo {
  return { ...row, parent: parentSession === null ? null : { session: parentSession, call: parentCall } };
}

function findSession(db: Database, by: "id" | "key", value: string): SessionInfo | undefined {
  const row = db.get<Row>(`SELECT ${COLUMNS} FROM sessions WHERE ${by} = ?`, value);
  return row && toInfo(row);
}

export function findNamed(db: Database, keyOrId: string): SessionInfo | undefined {
  const info = findSession(db, "key", keyOrId) ?? findSession(db, "id", keyOrId);
  return info?.kind === REMNANT ? undefined : info;
}

export function renameSession(db: Database, id: string, key: string): SessionInfo {
  const info = requireSession(db, id);
  // A key is looked up before an id, so one that equals another session's id would hide that session.
  if ((findNamed(db, key) ?? info).id !== id)
    throw new CambiumError("config", `A session is already called "${key}". Choose another key.`);
  db.run("UPDATE sessions SET key = ? WHERE id = ?", key, id);
  return { ...info, key };
}

export function requireSession(db: Database, id: string): SessionInfo {
  const info = findSession(db, "id", id);
  if (!info)
    throw new CambiumError("not_found", `There is no session ${id}. Run "cambium --list" to see the saved ones.`);
  return info;
}

export function createSession(db: Database, { key, takeKey, kind, cwd, parent, from }: NewSession): SessionInfo {
  const holder = key === undefined ? undefined : findSession(db, "key", key);
  if (holder && !takeKey) return holder;
  if (holder) db.run("UPDATE sessions SET key = NULL WHERE id = ?", holder.id);
  const origin = from === undefined ? undefined : forkOrigin(db, from);
  const id = randomId(6);
  const now = Date.now();
  db.run(
    `INSERT INTO sessions (id, key, kind, cwd, head, forked_from, parent_session, parent_call, title, turns, created_at, updated_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[
      id,
      key ?? null,
      kind ?? "main",
      cwd,
      from ?? null,
      from ?? null,
      parent?.session ?? null,
      parent?.call ?? null,
    ],
    ...[origin?.title ?? "", origin?.turns ?? 0, now, now],
  );
  return requireSession(db, id);
}

function forkOrigin(db: Database, entry: string): SessionInfo {
  const row = db.get<{ session: string }>("SELECT session FROM entries WHERE id = ?", entry);
  if (!row) throw new CambiumError("not_found", `There is no entry ${entry} to fork from.`);
  return requireSession(db, row.session);
}

export function listSessions(
  db: Database,
  { cwd, kind, parent, limit }: Parameters<Journal["list"]>[0] = {},
): SessionInfo[] {
  return db
    .all<Row>(
      `SELECT ${COLUMNS} FROM sessions
       WHERE cwd = coalesce(?, cwd) AND kind = coalesce(?, kind) AND parent_session IS coalesce(?, parent_session)
         AND kind != '${REMNANT}'
       ORDER BY updated_at DESC, rowid DESC LIMIT ?`,
      ...[cwd ?? null, kind ?? null, parent ?? null, limit ?? -1],
    )
    .map(toInfo);
}
