import { closeSync, constants, type FSWatcher, openSync, watch, writeSync } from "node:fs";

const SLOW_POLL_MS = 3000;

export interface Wake {
  ring(session: string): void;
  listen(session: string, listener: () => void): () => void;
  close(): void;
}

interface WakeOptions {
  /** Absent for a journal in memory, which no other process can see. */
  file: string | undefined;
  /** Whether a listener keeps the process alive. */
  persistent: boolean;
  /** Changes when another connection commits. */
  dataVersion(): number | undefined;
}

/** SQLite notifies no one, so writers touch a file that listeners watch. The poll covers a touch that goes unseen. */
export function createWake({ file, persistent, dataVersion }: WakeOptions): Wake {
  const listeners = new Map<string, Set<() => void>>();
  const descriptor = file === undefined ? undefined : openSync(file, constants.O_WRONLY | constants.O_CREAT, 0o600);
  let watcher: FSWatcher | undefined;
  let poll: NodeJS.Timeout | undefined;
  let seen: number | undefined;

  function wakeAll(): void {
    for (const set of listeners.values()) for (const listener of set) listener();
  }

  function wakeForOthers(): void {
    const version = dataVersion();
    if (version !== seen) wakeAll();
    seen = version;
  }

  function start(path: string): void {
    seen = dataVersion();
    poll = setInterval(wakeAll, SLOW_POLL_MS);
    if (!persistent) poll.unref();
    try {
      watcher = watch(path, { persistent }, wakeForOthers).on("error", () => watcher?.close());
    } catch {
      // Out of watches, or on a file system without them: the poll alone will do.
    }
  }

  function stop(): void {
    watcher?.close();
    clearInterval(poll);
  }

  return {
    ring(session) {
      for (const listener of listeners.get(session) ?? []) listener();
      try {
        if (descriptor !== undefined) writeSync(descriptor, "!", 0);
      } catch {
        // The commit stands, and the poll will find it.
      }
    },
    listen(session, listener) {
      if (listeners.size === 0 && file !== undefined) start(file);
      const set = listeners.get(session) ?? new Set();
      listeners.set(session, set.add(listener));
      return () => {
        if (!set.delete(listener)) return;
        if (set.size === 0) listeners.delete(session);
        if (listeners.size === 0) stop();
      };
    },
    close() {
      stop();
      if (descriptor !== undefined) closeSync(descriptor);
      // Followers find the journal closed and end.
      wakeAll();
    },
  };
}
