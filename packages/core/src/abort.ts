/**
 * Waits for work that was given the signal but may not honour it. After an abort it gets `graceMs` to finish
 * by itself, and is then left behind.
 */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal, graceMs = 0): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUp = (): void => {
      timer = setTimeout(() => reject(signal.reason), graceMs);
    };
    if (signal.aborted) giveUp();
    else signal.addEventListener("abort", giveUp, { once: true });
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    });
  });
}

/** How long an interrupted tool or hook has to stop its processes and hand back what it has. */
export const GRACE_MS = 3000;

/** The reason of an abort that leaves the turn open, for the session's next owner to go on with. */
export const SUSPENDED: Error = new DOMException("The turn was suspended.", "AbortError");
