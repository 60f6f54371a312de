import { CambiumError, type Entry, type Ownership } from "@cambium/protocol";
import type { Database } from "./database.ts";
import { appendEntries } from "./entries.ts";
import { consumeSubmissions } from "./inbox.ts";

/** What the holder of a session's lock can do. */
export function createOwnership(
  db: Database,
  session: string,
  hooks: { appended(entries: readonly Entry[]): void; unlock(): void },
): Ownership {
  let owned = true;
  const write = <T>(work: () => T, options?: { sync?: boolean }): Promise<T> =>
    owned
      ? db.write(work, options)
      : Promise.reject(new CambiumError("session_closed", `The session ${session} is closed.`));

  return {
    async append(bodies, options = {}) {
      const entries = await write(
        () =>
          consumeSubmissions(db, session, options.consume ?? [])
            ? appendEntries(db, session, bodies, options)
            : undefined,
        options,
      );
      if (entries?.length) hooks.appended(entries);
      return entries;
    },
    async checkpoint() {
      const sql = "SELECT body FROM checkpoints WHERE session = ?";
      const row = await db.read(() => db.get<{ body: Buffer }>(sql, session));
      try {
        return row && JSON.parse((await import("node:zlib")).inflateSync(row.body).toString());
      } catch {
        // A damaged cache only costs a replay.
        return undefined;
      }
    },
    async saveCheckpoint(checkpoint) {
      // It repeats the whole context, so as plain text it would double the size of a session.
      const body = (await import("node:zlib")).deflateSync(JSON.stringify(checkpoint), { level: 1 });
      await write(() => db.run("REPLACE INTO checkpoints (session, body) VALUES (?, ?)", session, body));
    },
    async release() {
      if (owned) hooks.unlock();
      owned = false;
    },
  };
}
