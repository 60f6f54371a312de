import {
  type AppendOptions,
  CambiumError,
  type Content,
  type Cursor,
  type Entry,
  type EntryBody,
  type EntryId,
  type EntryMeta,
  type EntryType,
  type Label,
  passagesOf,
  randomId,
  WITHDRAWN,
  type Withdrawn,
  wordsOf,
} from "@cambium/protocol";
import type { Database } from "./database.ts";
import { requireSession } from "./sessions.ts";

const COLUMNS = "id, parent, cursor, at, body";
const TITLE_LENGTH = 80;
const PAGE = 500;

interface Row extends EntryMeta {
  body: string;
}

function toEntry({ body, ...meta }: Row): Entry {
  return Object.assign(JSON.parse(body), meta);
}

function titleOf(content: readonly Content[]): string {
  return wordsOf(content).trim().slice(0, TITLE_LENGTH).replace(/\s+/g, " ").toWellFormed();
}

/** Runs inside a transaction. The entries come back as a replay will read them, not as they were passed in. */
export function appendEntries(
  db: Database,
  session: string,
  bodies: readonly EntryBody[],
  options: AppendOptions,
): Entry[] {
  if (bodies.length === 0) return [];
  let { head, title, turns, cwd } = requireSession(db, session);
  if (options.parent !== undefined) {
    if (!db.get("SELECT 1 FROM entries WHERE id = ?", options.parent)) {
      throw new CambiumError("not_found", `There is no entry ${options.parent} to continue from.`);
    }
    db.run("DELETE FROM checkpoints WHERE session = ?", session);
    head = options.parent;
  }
  const at = Date.now();
  const entries: Entry[] = [];
  for (const body of bodies) {
    const row = { id: randomId(10), parent: head, at, body: JSON.stringify(body) };
    const { cursor } = db.get(
      "INSERT INTO entries (id, session, parent, at, type, body) VALUES (?, ?, ?, ?, ?, ?) RETURNING cursor",
      ...[row.id, session, head, at, body.type, row.body],
    ) as { cursor: Cursor };
    for (const { label } of passagesOf(body)) {
      db.run("INSERT OR IGNORE INTO labels (session, label, cursor) VALUES (?, ?, ?)", session, label, cursor);
    }
    if (body.type === "turn_start") turns += 1;
    if (body.type === "settings") cwd = body.change.cwd ?? cwd;
    if (body.type === "input") title ||= titleOf(body.content);
    const leftOfFirst = body.type === "fact" && body.kind === WITHDRAWN && (body.data as Withdrawn | null)?.u1;
    if (leftOfFirst) title = titleOf([{ type: "text", text: leftOfFirst }]);
    head = row.id;
    entries.push(toEntry({ ...row, cursor }));
  }
  db.run(
    "UPDATE sessions SET head = ?, title = ?, turns = ?, cwd = ?, updated_at = ? WHERE id = ?",
    head,
    title,
    turns,
    cwd,
    at,
    session,
  );
  return entries;
}

export function entriesAfter(db: Database, session: string, cursor: Cursor, limit: number): Entry[] {
  return db
    .all<Row>(
      `SELECT ${COLUMNS} FROM entries WHERE session = ? AND cursor > ? ORDER BY cursor LIMIT ?`,
      session,
      cursor,
      limit,
    )
    .map(toEntry);
}

/** The cursors of the entries from the first to `head`. */
export function lineOf(db: Database, head: EntryId, types?: readonly EntryType[]): Cursor[] {
  const links = db.all<{ cursor: Cursor; parent: EntryId | null; type: EntryType }>(
    `WITH RECURSIVE line (cursor, parent, type) AS (
         SELECT cursor, parent, type FROM entries WHERE id = ?
         UNION ALL
         SELECT e.cursor, e.parent, e.type FROM line JOIN entries e ON e.id = line.parent AND e.cursor < line.cursor
       ) SELECT * FROM line ORDER BY cursor`,
    head,
  );
  if (links.length === 0) throw new CambiumError("not_found", `There is no entry ${head} in the journal.`);
  if (links[0]?.parent !== null) throw new SyntaxError(`the entry ${links[0]?.parent} is missing`);
  return links.filter((link) => types?.includes(link.type) ?? true).map((link) => link.cursor);
}

export function entryAt(db: Database, cursor: Cursor): Entry | undefined {
  const row = db.get<Row>(`SELECT ${COLUMNS} FROM entries WHERE cursor = ?`, cursor);
  return row && toEntry(row);
}

/** Finds the line by its links alone and then reads it in pages, so memory does not grow with the session. */
export async function* readBranch(db: Database, head: EntryId, types?: readonly EntryType[]): AsyncIterable<Entry> {
  const line = await db.read(() => lineOf(db, head, types));
  for (let start = 0; start < line.length; start += PAGE) {
    const page = JSON.stringify(line.slice(start, start + PAGE));
    const sql = `SELECT ${COLUMNS} FROM entries WHERE cursor IN (SELECT value FROM json_each(?)) ORDER BY cursor`;
    yield* await db.read(() => db.all<Row>(sql, page).map(toEntry));
  }
}

/** A fork sees what the session it left had written by then, and nothing later. */
export function findLabelled(db: Database, session: string, label: Label): Entry | undefined {
  let scope: { session: string; cursor: Cursor } | undefined = { session, cursor: Number.MAX_SAFE_INTEGER };
  while (scope) {
    const row = db.get<Row>(
      `SELECT ${COLUMNS} FROM entries
       WHERE cursor = (SELECT cursor FROM labels WHERE session = ? AND label = ? AND cursor <= ?)`,
      ...[scope.session, label, scope.cursor],
    );
    if (row) return toEntry(row);
    scope = db.get(
      "SELECT e.session, e.cursor FROM sessions s JOIN entries e ON e.id = s.forked_from WHERE s.id = ?",
      scope.session,
    );
  }
  return undefined;
}
