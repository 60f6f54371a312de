import { hash } from "node:crypto";
import { dirname, join } from "node:path";
import {
  CambiumError,
  type Entry,
  type EntryId,
  type EntryType,
  type Journal,
  type Ownership,
} from "@cambium/protocol";
import { type Database, type DatabaseOptions, IN_MEMORY, openDatabase } from "./database.ts";
import { entriesAfter, findLabelled, readBranch } from "./entries.ts";
import { journalError } from "./failure.ts";
import { consumeSubmissions, insertSubmission, waitingSubmissions } from "./inbox.ts";
import { fileLocks, memoryLocks } from "./locks.ts";
import { createOutbox } from "./outbox.ts";
import { createOwnership } from "./ownership.ts";
import { MIGRATIONS } from "./schema.ts";
import { search } from "./search.ts";
import { createIndexer } from "./search-index.ts";
import { createSession, findNamed, listSessions, renameSession, requireSession } from "./sessions.ts";
import { createWake, type Wake } from "./wake.ts";

const removal = (): Promise<typeof import("./removal/index.ts")> => import("./removal/index.ts");

/** Opens the journal in a file, creating or upgrading it as needed. Without a file it lives in memory. */
export async function openJournal(file: string = IN_MEMORY, options?: DatabaseOptions): Promise<Journal> {
  const db = await openDatabase(file, MIGRATIONS, options);
  const lock = file === IN_MEMORY ? memoryLocks() : fileLocks(join(dirname(file), "locks"));
  const wakes = openWakes(db, file);
  const owners = new Set<Ownership>();
  const indexer = createIndexer(db);
  let open = true;

  return {
    create: (session) => db.write(() => createSession(db, session)),
    find: (keyOrId) => db.read(() => findNamed(db, keyOrId)),
    rename: (session, key) => db.write(() => renameSession(db, session, key), { sync: true }),
    list: (filter) => db.read(() => listSessions(db, filter)),
    own: (session) =>
      db.read(() => {
        const { key, id } = requireSession(db, session);
        const release = lock(id);
        if (!release) throw new CambiumError("session_busy", `The session "${key ?? id}" is already open elsewhere.`);
        const owner = createOwnership(db, id, {
          appended(entries) {
            wakes.entries.ring(id);
            if (entries.some(({ type }) => type === "turn_end")) indexer.soon();
          },
          unlock() {
            owners.delete(owner);
            release();
          },
        });
        owners.add(owner);
        return owner;
      }),
    owned: (session) => db.read(() => lock.held(session)),

    branch: <T extends EntryType>(head: EntryId, types?: readonly T[]) =>
      readBranch(db, head, types) as AsyncIterable<Entry<T>>,
    after: (session, cursor, limit = -1) => db.read(() => entriesAfter(db, session, cursor, limit)),
    cursor: () => db.read(() => db.get<{ last: number | null }>("SELECT max(cursor) AS last FROM entries")?.last ?? 0),
    labelled: (session, label) => db.read(() => findLabelled(db, session, label)),
    async search(query) {
      await indexer.catchUp();
      return db.read(() => search(db, query));
    },

    async submit(session, submission) {
      const added = await db.write(() => insertSubmission(db, session, submission), { sync: true });
      if (added) wakes.inbox.ring(session);
      return added;
    },
    inbox: (session) => db.read(() => waitingSubmissions(db, session)),
    withdraw: (session, key) => db.write(() => consumeSubmissions(db, session, [key]), { sync: true }),
    watch: (session, what, wake) => wakes[what].listen(session, wake),

    async putBlob(bytes) {
      const id = hash("sha256", bytes);
      const sql = "INSERT INTO blobs (id, at, bytes) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET at = excluded.at";
      await db.write(() => db.run(sql, id, Date.now(), bytes));
      return id;
    },
    getBlob: (id) =>
      db.read(() => {
        const row = db.get<{ bytes: Uint8Array }>("SELECT bytes FROM blobs WHERE id = ?", id);
        if (!row) throw new CambiumError("not_found", `The journal holds no blob ${id}.`);
        return row.bytes;
      }),
    outbox: createOutbox(db),

    family: async (session) => (await removal()).familyOf(db, session),
    idle: async (since) => (await removal()).idleSessions(db, since),
    remove: async (sessions, first) => (await removal()).removeSessions(db, lock, sessions, first),
    scrub: async () => (await removal()).scrub(db, file),

    async close() {
      if (!open) return;
      open = false;
      for (const owner of owners) await owner.release();
      await indexer.finish();
      db.close();
      wakes.entries.close();
      wakes.inbox.close();
    },
  };
}

function openWakes(db: Database, file: string): Record<"entries" | "inbox", Wake> {
  function dataVersion(): number | undefined {
    try {
      return db.get<{ data_version: number }>("PRAGMA data_version")?.data_version;
    } catch {
      // Listeners wake, read for themselves, and report the failure.
      return undefined;
    }
  }
  const path = (name: string): string | undefined => (file === IN_MEMORY ? undefined : `${file}-${name}.wake`);
  try {
    return {
      entries: createWake({ file: path("entries"), persistent: true, dataVersion }),
      // An idle owner must not keep an embedding program from ending.
      inbox: createWake({ file: path("inbox"), persistent: false, dataVersion }),
    };
  } catch (error) {
    db.close();
    throw journalError(file, error);
  }
}
