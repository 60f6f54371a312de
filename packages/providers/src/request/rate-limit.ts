import type { RateLimit } from "../settings.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

export interface Use {
  at: number;
  /** An estimate at first; the caller corrects it once the provider has counted. */
  tokens: number;
}

/** A sliding record of one provider's requests. */
export class RateLimiter {
  readonly #limit: RateLimit;
  #uses: Use[] = [];

  constructor(limit: RateLimit) {
    this.#limit = limit;
  }

  /** Records a request if the limits allow it now. Otherwise returns how many milliseconds to wait. */
  take(tokens: number, now: number): Use | number {
    const { requests_per_minute, tokens_per_minute, tokens_per_hour } = this.#limit;
    this.#uses = this.#uses.filter(({ at }) => at > now - (tokens_per_hour ? HOUR : MINUTE));
    const use = { at: now, tokens };
    const freeAt = Math.max(
      this.#freeAt(use, requests_per_minute, MINUTE, () => 1),
      this.#freeAt(use, tokens_per_minute, MINUTE, (some) => some.tokens),
      this.#freeAt(use, tokens_per_hour, HOUR, (some) => some.tokens),
    );
    if (freeAt > now) return freeAt - now;
    this.#uses.push(use);
    return use;
  }

  /** A request larger than the whole limit goes once nothing else is in the period, rather than never. */
  #freeAt(wanted: Use, limit: number | undefined, period: number, weigh: (use: Use) => number): number {
    if (limit === undefined) return 0;
    let total = weigh(wanted);
    const blocking = this.#uses.findLast((use) => {
      total += weigh(use);
      return total > limit;
    });
    return blocking ? blocking.at + period : 0;
  }
}
