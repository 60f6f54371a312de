import type { Journal, Session } from "@cambium/protocol";
import { stored } from "./feed.ts";

/** The port of a session that some other process owns, or none does yet. It sees entries but no deltas. */
export function connectSession(journal: Journal, id: string): Session {
  return {
    id,
    submit: (submission) => journal.submit(id, submission),
    async *follow(after, signal) {
      let woken = Promise.withResolvers<void>();
      const wake = (): void => woken.resolve();
      const unwatch = journal.watch(id, "entries", wake);
      signal?.addEventListener("abort", wake);
      try {
        for (let cursor = after; !signal?.aborted; woken = Promise.withResolvers()) {
          for await (const entry of stored(journal, id, cursor)) {
            cursor = entry.cursor;
            yield entry;
          }
          await woken.promise;
        }
      } finally {
        unwatch();
        signal?.removeEventListener("abort", wake);
      }
    },
  };
}
