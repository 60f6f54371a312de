/** The wait after so many failures in a row. Jitter keeps what failed together from coming back together. */
export function backoff(failures: number, firstMs: number, longestMs: number): number {
  const full = Math.min(firstMs * 2 ** Math.max(0, failures - 1), longestMs);
  return Math.round(full * (1 - Math.random() / 4));
}
