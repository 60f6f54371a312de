import type { McpSettings } from "./settings.ts";

export interface Backoff {
  failed(): void;
  reset(): void;
  /** Failures in a row. */
  readonly failures: number;
  /** Until the next try. */
  readonly waitMs: number;
  /** While it is, nothing waits for the server. Once it has had its rest, one more failure opens it again. */
  readonly circuitOpen: boolean;
}

export function createBackoff(rules: McpSettings["mcp_sync"], now: () => number = Date.now): Backoff {
  let failures = 0;
  let until = 0;
  const tripped = (): boolean => failures >= rules.open_circuit_after_failures;
  return {
    failed() {
      const pause = Math.min(rules.failure_backoff_base_ms * 2 ** failures++, rules.failure_backoff_max_ms);
      until = now() + (tripped() ? rules.circuit_reset_ms : pause);
    },
    reset() {
      failures = until = 0;
    },
    get failures() {
      return failures;
    },
    get waitMs() {
      return Math.max(0, until - now());
    },
    get circuitOpen() {
      return tripped() && now() < until;
    },
  };
}
