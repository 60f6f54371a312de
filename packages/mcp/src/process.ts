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
  const { stdin, stdout, stderr, exited, stop } = exec.spawn(argv, { env, cwd, stdin: true });
  let tail = Buffer.alloc(0);
  // A pipe that nobody reads fills up and stops the server.
  stderr.on("data", (chunk: Buffer) => {
    tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  });
  const drained = Promise.all([stdout, stderr].map((stream) => new Promise((done) => stream.once("close", done))));
  let stopping: Promise<void> | undefined;
  return {
    stdin,
    stdout,
    ended: exited.then(async ({ code, signal, error }) => {
      // A child of the server may hold the pipes open for good.
      await Promise.race([drained, setTimeout(DRAIN_MS)]);
      return error ?? (signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`);
    }),
    log: () => stripVTControlCharacters(tail.toString()).trim(),
    stop() {
      stdin?.end();
      stopping ??= Promise.race([exited, setTimeout(EOF_GRACE_MS, undefined, { ref: false })]).then(stop);
      return stopping;
    },
  };
}
