/** How late tasks were queued. */
export interface Delays {
  record(delayMs: number): void;
  figures(): { lastDelayMs: number; maxDelayMs: number };
}

/** The maximum covers only this long, or one late run would keep its alert raised until the next restart. */
const WINDOW_MS = 5 * 60_000;

export function trackDelays(): Delays {
  let lastDelayMs = 0;
  /** Newer and shorter towards the end: a delay is dropped once a later one is as long. */
  let peaks: { at: number; delayMs: number }[] = [];
  const recent = () => peaks.filter(({ at }) => Date.now() - at < WINDOW_MS);
  return {
    record(delayMs) {
      lastDelayMs = delayMs;
      peaks = [...recent().filter((peak) => peak.delayMs > delayMs), { at: Date.now(), delayMs }];
    },
    figures: () => ({ lastDelayMs, maxDelayMs: recent()[0]?.delayMs ?? 0 }),
  };
}
