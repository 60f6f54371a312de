import type { Readable } from "node:stream";
import type { Exec, Exit } from "@cambium/protocol";
import type { Capture } from "./capture.ts";
import { type Invocation, type Report, readReport } from "./invocation.ts";

/** How long output may trail the shell's exit before something else is taken to be holding the pipe. */
const DRAIN_MS = 150;
const MAX_REPORT_CHARS = 65_536;

export type StopCause = "timeout" | "interrupt" | "kill" | "close";

/** One command, from its start until the last process that holds its output has gone. */
export interface Job {
  readonly command: string;
  readonly sandboxed: boolean;
  readonly startedAt: number;
  readonly output: Capture;
  /** Settles when the shell has exited and its output has been read. What it started with `&` may still run. */
  readonly shellDone: Promise<void>;
  readonly done: Promise<void>;
  readonly exit: Exit | undefined;
  readonly ended: boolean;
  readonly stoppedBy: StopCause | undefined;
  readonly timeout: number | undefined;
  report(): Report;
  stop(cause: StopCause): Promise<void>;
}

export interface JobOptions {
  command: string;
  invocation: Invocation;
  exec: Exec;
  output: Capture;
  /** Seconds. */
  timeout: number | undefined;
  background: boolean;
  onOutput(chunk: Buffer): void;
}

export function startJob({ command, invocation, exec, output, timeout, background, onOutput }: JobOptions): Job {
  const { argv, ...options } = invocation;
  const program = exec.spawn(argv, {
    ...options,
    serves: background,
    resident: background,
    onStdout(chunk) {
      output.write(chunk);
      onOutput(chunk);
    },
  });
  let stderr = "";
  program.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-MAX_REPORT_CHARS);
  });

  let exit: Exit | undefined;
  let ended = false;
  let stoppedBy: StopCause | undefined;
  let stopping: Promise<void> | undefined;
  const timer = timeout === undefined ? undefined : setTimeout(() => void stop("timeout"), timeout * 1000);
  const outputClosed = closed(program.stdout);
  const bothClosed = Promise.all([outputClosed, closed(program.stderr)]);
  const shellDone = program.exited.then(async (result) => {
    await within(DRAIN_MS, bothClosed);
    await stopping;
    exit = result;
  });
  const done = Promise.all([shellDone, outputClosed]).then(() => {
    clearTimeout(timer);
    program.stderr.destroy();
    ended = true;
  });

  async function stop(cause: StopCause): Promise<void> {
    if (!ended) stoppedBy ??= cause;
    stopping ??= program.stop().then(async () => {
      // A process that is out of reach, such as one that runs as another user, must not hold up the turn.
      await within(DRAIN_MS, outputClosed);
      program.stdout.destroy();
    });
    await stopping;
    await within(DRAIN_MS, done);
  }

  return {
    command,
    sandboxed: exec.sandbox !== undefined,
    startedAt: Date.now(),
    output,
    timeout,
    shellDone,
    done,
    get exit() {
      return exit;
    },
    get ended() {
      return ended;
    },
    get stoppedBy() {
      return stoppedBy;
    },
    report: () => readReport(stderr),
    stop,
  };
}

function closed(stream: Readable): Promise<void> {
  return new Promise((resolve) => stream.once("close", () => resolve()));
}

/** Waits for the promise, but no longer than the time or the signal allows. */
export function within(ms: number, promise: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    // After a stall the timer is due before waiting input has been read, so the loop gets one more turn.
    const timer = setTimeout(() => setImmediate(finish), ms);
    function finish(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    }
    signal?.addEventListener("abort", finish);
    if (signal?.aborted) finish();
    void promise.then(finish);
  });
}
