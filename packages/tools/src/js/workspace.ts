import type { Cell } from "./runtime/messages.ts";

export interface RunLimits {
  /** No deadline when absent. */
  seconds: number | undefined;
  signal: AbortSignal;
  onOutput(text: string): void;
}

export interface Run {
  /** What the code printed. */
  output: string;
  /** Its value, its error, or what became of it. */
  text: string;
  ok: boolean;
  /** Set when it was cut short. */
  stopped?: "deadline" | "interrupt";
}

/** A place where code runs and variables live: a child process, or this one. */
export interface Workspace {
  /** Why its variables are gone, once they are. */
  readonly lost: string | undefined;
  /** One run at a time. */
  run(cell: Cell, limits: RunLimits): Promise<Run>;
  close(): Promise<void>;
}

/** Settles when a run must stop, and says why. `release` frees the timer and the listener. */
export function watchLimits({ seconds, signal }: RunLimits): {
  reached: Promise<"deadline" | "interrupt">;
  release(): void;
} {
  const { promise, resolve } = Promise.withResolvers<"deadline" | "interrupt">();
  const interrupt = (): void => resolve("interrupt");
  const timer = seconds === undefined ? undefined : setTimeout(resolve, seconds * 1000, "deadline");
  if (signal.aborted) interrupt();
  signal.addEventListener("abort", interrupt);
  return {
    reached: promise,
    release() {
      clearTimeout(timer);
      signal.removeEventListener("abort", interrupt);
    },
  };
}
