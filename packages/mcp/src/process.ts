import { setTimeout } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { Exec, Program } from "@cambium/protocol";
import type { LocalTarget } from "./definitions.ts";

const TAIL_BYTES = 2000;
const EOF_GRACE_MS = 500;
const DRAIN_MS = 200;

export interface ServerProcess extends Pick<Program, "stdin" | "stdout"> {
  /** Resolves to a sentence on how it ended, once its last words have been read. */
  ended: Promise<string>;
  /** The end of what it wrote to stderr. */
  log(): string;
  /** Closes its input, then sends TERM and KILL to all that it started. */
  stop(): Promise<void>;
}

export function launch(exec: Pick<Exec, "spawn">, { argv, env, cwd }: LocalTarget): ServerProcess {
  const { stdin, stdout, stderr, exited, stop } = exec.spawn(argv, { env, cwd, stdin: true, resident: true });
  let tail = Buffer.alloc(0);
  // A pipe that nobody reads fills up and stops the server.
  stderr.on("data", (chunk: Buffer) => {
    tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  });
  const drained = Promise.all([stdout, stderr].map((stream) => new Promise((done) => stream.once("close", done))));
  let stopping: Promise<void> | undefined;
  function end(): Promise<void> {
    stdin?.end();
    const grace = new AbortController();
    stopping ??= Promise.race([exited, setTimeout(EOF_GRACE_MS, undefined, { signal: grace.signal })])
      .finally(() => grace.abort())
      .then(stop);
    return stopping;
  }
  // Without its output it is of no more use, and its end is now something to wait for.
  stdout.once("close", end);
  return {
    stdin,
    stdout,
    ended: exited.then(async ({ code, signal, error }) => {
      // A child of the server may hold the pipes open for good.
      await Promise.race([drained, setTimeout(DRAIN_MS)]);
      return error ?? (signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`);
    }),
    log: () => stripVTControlCharacters(tail.toString()).trim(),
    stop: end,
  };
}
