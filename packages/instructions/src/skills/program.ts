import { text } from "node:stream/consumers";
import type { Exec, Launch, SpawnOptions } from "@cambium/protocol";

const TIMEOUT_SECONDS = 300;

export interface Running {
  exec: Exec;
  signal: AbortSignal;
}

/** Runs a program to its end, or until the signal or the time limit stops it. */
export async function runProgram(
  { exec, signal }: Running,
  argv: Launch["argv"],
  options: SpawnOptions,
): Promise<{ ok: boolean; output: string }> {
  signal.throwIfAborted();
  const program = exec.spawn(argv, options);
  const limit = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_SECONDS * 1000)]);
  const stop = (): void => void program.stop();
  limit.addEventListener("abort", stop);
  // What the program left running would otherwise hold its output open.
  const exited = program.exited.finally(stop);
  const [{ code, error }, ...streams] = await Promise.all([exited, text(program.stdout), text(program.stderr)]);
  limit.removeEventListener("abort", stop);
  signal.throwIfAborted();
  const why = limit.aborted ? `It did not end within ${TIMEOUT_SECONDS} seconds.` : error;
  return { ok: code === 0, output: [streams.join("").trim().slice(-4000), why].filter(Boolean).join("\n") };
}
