import type { Cursor, Entry, Followed, Journal } from "@cambium/protocol";

const PAGE = 500;

/** Hands what happens in a session to the followers in its owner's process. */
export interface Feed {
  publish(item: Followed): void;
  /** Ends those who follow now with an error, for a failure that could not be journalled. */
  fail(error: unknown): void;
  close(): void;
  listen(listener: (item: Followed) => void): () => void;
  follow(after: Cursor, signal?: AbortSignal): AsyncIterable<Followed>;
}

interface Follower {
  queue: (Followed | { type: "failure"; error: unknown })[];
  wake?: () => void;
}

export function createFeed(journal: Journal, session: string, latest: () => Cursor): Feed {
  const followers = new Set<Follower>();
  const listeners = new Set<(item: Followed) => void>();
  let closed = false;

  function deliver(item: Follower["queue"][number]): void {
    for (const follower of followers) {
      follower.queue.push(item);
      follower.wake?.();
    }
  }

  return {
    publish(item) {
      for (const listener of listeners) listener(item);
      deliver(item);
    },
    fail: (error) => deliver({ type: "failure", error }),
    close() {
      closed = true;
      for (const follower of followers) follower.wake?.();
    },
    listen(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    async *follow(after, signal) {
      const follower: Follower = { queue: [] };
      const wake = (): void => follower.wake?.();
      followers.add(follower);
      signal?.addEventListener("abort", wake);
      try {
        // Whatever comes after this cursor is queued from here on.
        const queuedAfter = latest();
        for await (const entry of after < queuedAfter ? stored(journal, session, after) : []) {
          if (entry.cursor > queuedAfter || signal?.aborted) break;
          yield entry;
        }
        while (!signal?.aborted) {
          const item = follower.queue.shift();
          if (item?.type === "failure") throw item.error;
          if (item) yield item;
          else if (closed) return;
          else await new Promise<void>((resolve) => Object.assign(follower, { wake: resolve }));
        }
      } finally {
        followers.delete(follower);
        signal?.removeEventListener("abort", wake);
      }
    },
  };
}

/** The entries that are in the journal after a cursor, read in pages. */
export async function* stored(journal: Journal, session: string, after: Cursor): AsyncIterable<Entry> {
  for (let cursor = after; ; ) {
    const page = await journal.after(session, cursor, PAGE);
    yield* page;
    const last = page[PAGE - 1];
    if (!last) return;
    cursor = last.cursor;
  }
}
