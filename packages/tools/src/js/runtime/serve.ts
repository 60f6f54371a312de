import { once } from "node:events";
import { writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import type { Cell, Outcome, Reply, Request, WorkerSetup } from "./messages.ts";
import { shield } from "./shield.ts";

/** The main thread of a workspace's process. `entry` is the file that it started from. */
export async function serve(entry: URL): Promise<void> {
  const relay = new Worker(entry, { execArgv: [], workerData: shield });
  const [[first], { createEvaluator }] = await Promise.all([once(relay, "message"), import("./evaluator.ts")]);
  const setup: WorkerSetup = first.setup;
  const print = (text: string): void => writeAll(1, Buffer.from(text));
  const evaluator = createEvaluator(setup, print);
  const answer = (reply: Reply): void => relay.postMessage(reply);

  for (const stream of [process.stdout, process.stderr] as NodeJS.WriteStream[]) {
    stream.write = writeNow;
    // Ending it would close the pipe for every later run.
    stream.end = (last?: unknown) => {
      if (typeof last === "string" || last instanceof Uint8Array) writeNow(last);
      return stream;
    };
  }
  globalThis.console = evaluator.console;
  // A stray callback must not cost the variables.
  process.on("uncaughtException", (error) => print(`Uncaught ${evaluator.explain(error)}\n`));
  process.on("unhandledRejection", (error) => print(`Unhandled rejection: ${evaluator.explain(error)}\n`));

  let running: Cell | undefined;
  /** A run can end by itself and be interrupted at once. Only the first counts, or the second would answer the next. */
  function finish(cell: Cell, outcome: Outcome): void {
    if (cell !== running) return;
    for (const descriptor of [1, 2]) writeAll(descriptor, Buffer.from(setup.marker));
    answer(outcome);
    running = undefined;
  }

  relay.on("message", (request: Request) => {
    if (request.type === "interrupt" && running) finish(running, evaluator.interrupt());
    if (request.type !== "run") return;
    running = request.cell;
    // One more turn of the loop, so that a promise that the code left rejected is reported with its result.
    evaluator.run(running).then((outcome) => setImmediate(finish, request.cell, outcome));
  });
  answer("ready");
}

/**
 * In place of a stream's `write`. It keeps no state, so stopping the code halfway cannot jam it, and it waits for the
 * reader, so a loop that prints cannot fill memory. Both streams share one pipe, which keeps their order.
 */
function writeNow(chunk: string | Uint8Array, ...rest: unknown[]): boolean {
  const encoding = rest.find((argument): argument is BufferEncoding => typeof argument === "string");
  writeAll(1, typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);
  const done = rest.at(-1);
  if (typeof done === "function") process.nextTick(done);
  return true;
}

const idle = new Int32Array(new SharedArrayBuffer(4));

function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return;
      Atomics.wait(idle, 0, 0, 1);
    }
  }
}
