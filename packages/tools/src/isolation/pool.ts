import { CambiumError } from "@cambium/protocol";
import type { IsolationSettings } from "./settings.ts";

/** The worker itself broke down. A tool that ran and failed, such as a fetch of a missing page, is no such thing. */
export class WorkerFailure extends CambiumError {
  constructor(message: string) {
    super("failed", message);
  }
}

export interface PoolStatus {
  running: number;
  waiting: number;
  /** Since the start. */
  failures: number;
  /** The tools whose calls fail at once. */
  openCircuits: string[];
}

export interface Pool {
  /** Runs `work` once a place is free. Its signal also aborts at the workers' time limit. */
  run<T>(tool: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T>;
  status(): PoolStatus;
}

export function createPool(limits: IsolationSettings["isolation"], now: () => number = Date.now): Pool {
  const waiting = new Set<() => void>();
  const circuits = new Map<string, { failures: number; until: number }>();
  let running = 0;
  let failures = 0;

  async function enter(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (running < limits.max_concurrent_workers) return void running++;
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const giveUp = (): void => void (waiting.delete(resolve) && reject(signal.reason));
    waiting.add(resolve);
    signal.addEventListener("abort", giveUp);
    return promise.finally(() => signal.removeEventListener("abort", giveUp));
  }

  function leave(): void {
    const [next] = waiting;
    if (!next) return void running--;
    waiting.delete(next);
    next();
  }

  function requireClosed(tool: string): void {
    const { failures: count = 0, until = 0 } = circuits.get(tool) ?? {};
    if (now() >= until) return;
    const wait = Math.ceil((until - now()) / 1000);
    throw new CambiumError(
      "failed",
      `${tool} was not run: its worker failed ${count} times in a row, so its circuit is open. Try again in ${wait} s.`,
    );
  }

  /** The count outlasts the pause, so one more failure after it opens the circuit again. */
  function failed(tool: string): void {
    const count = (circuits.get(tool)?.failures ?? 0) + 1;
    const open = count >= limits.open_circuit_after_failures;
    circuits.set(tool, { failures: count, until: open ? now() + limits.circuit_reset_ms : 0 });
    failures++;
  }

  async function watch<T>(tool: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const deadline = new AbortController();
    const overdue = `${tool} was killed after ${limits.worker_timeout_ms} ms, the limit in isolation.worker_timeout_ms.`;
    const timer = setTimeout(() => deadline.abort(new WorkerFailure(overdue)), limits.worker_timeout_ms);
    try {
      const result = await work(AbortSignal.any([signal, deadline.signal]));
      circuits.delete(tool);
      return result;
    } catch (error) {
      if (error instanceof WorkerFailure) failed(tool);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    async run(tool, signal, work) {
      requireClosed(tool);
      await enter(signal);
      try {
        requireClosed(tool);
        return await watch(tool, signal, work);
      } finally {
        leave();
      }
    },
    status: () => ({
      running,
      waiting: waiting.size,
      failures,
      openCircuits: [...circuits].flatMap(([tool, { until }]) => (now() < until ? [tool] : [])),
    }),
  };
}
