/** What requests consumed. `null` means that nothing was reported; it is never written as 0. */
export interface Usage {
  /** The whole prompt, cached tokens included. */
  input_tokens: number | null;
  output_tokens: number | null;
  cache_read_tokens: number | null;
  cache_write_tokens: number | null;
  cost_usd: number | null;
}

/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
}

export const UNKNOWN_USAGE: Usage = {
  input_tokens: null,
  output_tokens: null,
  cache_read_tokens: null,
  cache_write_tokens: null,
  cost_usd: null,
};

/** Sums what is known: a figure stays `null` only while no request has reported it. */
export function addUsage(a: Usage, b: Usage): Usage {
  const sum = (key: keyof Usage): number | null =>
    a[key] === null && b[key] === null ? null : (a[key] ?? 0) + (b[key] ?? 0);
  return {
    input_tokens: sum("input_tokens"),
    output_tokens: sum("output_tokens"),
    cache_read_tokens: sum("cache_read_tokens"),
    cache_write_tokens: sum("cache_write_tokens"),
    cost_usd: sum("cost_usd"),
  };
}

export function costOf(usage: Usage, price: Price | undefined): number | null {
  if (!price || usage.input_tokens === null || usage.output_tokens === null) return null;
  const read = usage.cache_read_tokens ?? 0;
  const written = usage.cache_write_tokens ?? 0;
  const fresh = Math.max(0, usage.input_tokens - read - written);
  const prompt = fresh * price.input + read * price.cache_read + written * price.cache_write;
  return (prompt + usage.output_tokens * price.output) / 1e6;
}
