interface Write {
  work(): unknown;
  sync: boolean;
  resolve(value: never): void;
  reject(error: unknown): void;
}

export interface Transactions {
  /** Runs `work` in a transaction, or in a savepoint if one is open. */
  run<T>(work: () => T, sync: boolean): T;
  isOpen(): boolean;
}

export interface GroupCommit {
  write<T>(work: () => T, sync: boolean): Promise<T>;
  flush(): void;
}

/**
 * Commits together the writes of one turn of the event loop. A commit costs far more than what it holds, so many
 * sessions at once cost little more than one. Each write still stands or falls alone, and is seen only once committed.
 */
export function groupCommit(transactions: Transactions): GroupCommit {
  let waiting: Write[] = [];

  function attempt({ work, resolve, reject }: Write): () => void {
    try {
      const value = transactions.run(work, false) as never;
      return () => resolve(value);
    } catch (error) {
      // After some failures, such as a full disk, SQLite has rolled everything back.
      if (!transactions.isOpen()) throw error;
      return () => reject(error);
    }
  }

  function flush(): void {
    const writes = waiting;
    waiting = [];
    if (writes.length === 0) return;
    try {
      const sync = writes.some((write) => write.sync);
      for (const settle of transactions.run(() => writes.map(attempt), sync)) settle();
    } catch (error) {
      for (const { reject } of writes) reject(error);
    }
  }

  return {
    flush,
    write: (work, sync) =>
      new Promise((resolve, reject) => {
        if (waiting.push({ work, sync, resolve, reject }) === 1) setImmediate(flush);
      }),
  };
}
