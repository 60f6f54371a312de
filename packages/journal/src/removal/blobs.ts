import type { BlobId, Cursor } from "@cambium/protocol";
import type { Database } from "../database.ts";

/** Features name blobs in facts of their own shape, so any JSON string that looks like an id counts as a use. */
const BLOB_ID = /"([\da-f]{64})"/g;
/** Longer than another process can take from storing a blob to committing the entry that names it. */
const ATTACH_MS = 60_000;
const PAGE = 500;

const idsIn = (json: string): BlobId[] => Array.from(json.matchAll(BLOB_ID), ([, id = ""]) => id);

/** Marks the blobs that a session stored as waiting for no entry, unless someone has stored them again since. */
export function releaseBlobs(db: Database, session: string): void {
  const release = ({ at, body }: { at: number; body: string }): void => {
    for (const id of idsIn(body)) db.run("UPDATE blobs SET at = 0 WHERE id = ? AND at <= ?", id, at);
  };
  for (const row of bodiesAfter(db, 0, session)) release(row);
  db.all<Row>("SELECT at, body FROM inbox WHERE session = ? AND body IS NOT NULL", session).forEach(release);
}

/** Reading every entry is slow, so only what was added in the meantime is read under the write lock. */
export async function dropUnusedBlobs(db: Database): Promise<void> {
  const unused = new Set(await db.read(() => db.all<{ id: BlobId }>("SELECT id FROM blobs").map(({ id }) => id)));
  let seen = 0;
  function spare(json: string): void {
    for (const id of idsIn(json)) unused.delete(id);
  }
  function readOn(): void {
    for (const { cursor, body } of bodiesAfter(db, seen)) {
      spare(body);
      seen = cursor;
    }
  }
  if (unused.size === 0) return;
  await db.read(readOn);
  await db.write(() => {
    readOn();
    const waiting = "SELECT body FROM inbox WHERE body IS NOT NULL UNION ALL SELECT content FROM outbox";
    for (const { body } of db.all<{ body: string }>(waiting)) spare(body);
    for (const id of unused) db.run("DELETE FROM blobs WHERE id = ? AND at < ?", id, Date.now() - ATTACH_MS);
  });
}

interface Row {
  cursor: Cursor;
  at: number;
  body: string;
}

function* bodiesAfter(db: Database, cursor: Cursor, session?: string): Generator<Row> {
  const sql = `SELECT cursor, at, body FROM entries WHERE cursor > ? ${session ? "AND session = ?" : ""}
    ORDER BY cursor LIMIT ${PAGE}`;
  for (let from: Cursor | undefined = cursor; from !== undefined; ) {
    const page: Row[] = db.all<Row>(sql, from, ...(session ? [session] : []));
    yield* page;
    from = page.at(-1)?.cursor;
  }
}
