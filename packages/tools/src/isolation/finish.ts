import { finished } from "node:stream/promises";
import type { Exit, Program } from "@cambium/protocol";

/** Waits for a program and its output. On an abort it ends the program first, then throws the reason. */
export async function finish(program: Program, signal: AbortSignal): Promise<Exit> {
  const stop = (): void => void program.stop();
  signal.addEventListener("abort", stop);
  if (signal.aborted) stop();
  const drained = Promise.allSettled([finished(program.stdout), finished(program.stderr)]);
  const exit = await program.exited;
  signal.removeEventListener("abort", stop);
  const aborted = signal.aborted;
  // What it left running would hold the pipes open.
  await program.stop();
  await drained;
  if (aborted) throw signal.reason;
  return exit;
}

export function describeExit({ code, signal, error }: Exit): string {
  return error ?? (signal ? `killed by ${signal}` : `exit code ${code}`);
}
