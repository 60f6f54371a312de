/** Runs work one piece at a time, in the order given. A piece that fails does not hold up the next. */
export interface Sequence {
  run<T>(work: () => Promise<T>): Promise<T>;
  /** Resolves once all that has been given so far has ended, however it did. */
  settled(): Promise<unknown>;
}

export function createSequence(): Sequence {
  let last: Promise<unknown> = Promise.resolve();
  return {
    run(work) {
      const result = last.then(work);
      last = result.catch(() => undefined);
      return result;
    },
    settled: () => last,
  };
}
