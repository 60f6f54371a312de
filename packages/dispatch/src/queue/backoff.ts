import type { BusSettings } from "./settings.ts";

/** The wait after the given number of failures. Jitter keeps what failed together from coming back together. */
export function backoff(bus: BusSettings, failures: number): number {
  const full = Math.min(bus.retry_backoff_ms * 2 ** Math.max(0, failures - 1), bus.max_retry_backoff_ms);
  return Math.round(full * (1 - Math.random() / 4));
}
