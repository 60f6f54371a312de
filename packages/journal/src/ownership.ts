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
    checkpoint: () =>
      db.read(() => {
        const row = db.get<{ body: string }>(
          "SELECT body FROM checkpoints WHERE session = ? AND json_valid(body)",
          session,
        );
        return row && JSON.parse(row.body);
      }),
    async saveCheckpoint(checkpoint) {
      await write(() =>
        db.run("REPLACE INTO checkpoints (session, body) VALUES (?, ?)", session, JSON.stringify(checkpoint)),
      );
    },
    async release() {
      if (owned) hooks.unlock();
      owned = false;
    },
  };
}
