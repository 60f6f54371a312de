// How Cambium's programs begin and end. It imports no code, so that `--version` loads nothing else.
import type { TurnStatus } from "@cambium/protocol";

export const EXIT_CODES: Record<TurnStatus | "usage", number> = {
  done: 0,
  failed: 1,
  usage: 2,
  incomplete: 3,
  cancelled: 130,
};

/** A mistake on the command line. It stands apart from `CambiumError` so that parsing flags loads nothing. */
export class UsageError extends Error {
  readonly code = "config";
}

/** What to print for an error, and the exit code. Only a bug, which has no code, gets a stack trace. */
export function describeFailure(error: unknown): { text: string; exitCode: number } {
  const code = error instanceof Error && "code" in error ? String(error.code) : undefined;
  const text =
    error instanceof Error ? (code ? error.message : `Internal error. Please report it.\n${error.stack}`) : error;
  // After its first sentence, Node's message only explains how to pass an argument that starts with a dash.
  if (code?.startsWith("ERR_PARSE_ARGS"))
    return { text: `${String(text).split(/\.\s/)[0]}. Add --help to see the usage.`, exitCode: EXIT_CODES.usage };
  return { text: String(text), exitCode: code === "config" ? EXIT_CODES.usage : EXIT_CODES.failed };
}

/** Whatever is still open (a keep-alive socket, a tool that ignored its signal) must not hold the process. */
export function exitOnceFlushed(code: number): void {
  process.stderr.write("", () => process.stdout.write("", () => process.exit(code)));
}

export function guardProcess(name: string): void {
  // A program that runs out of things to wait for before `exitOnceFlushed` has not succeeded.
  process.exitCode = EXIT_CODES.failed;
  // A reader that has left, as with `| head`, is no reason to abandon a turn halfway.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "EPIPE" || error.code === "EIO") return;
      if (stream === process.stdout) process.stderr.write(`${name}: ${error.message}\n`);
      process.exit(EXIT_CODES.failed);
    });
  }
  // Under an older Node this is the launcher's child, and must not outlive a SIGKILL that could not be forwarded.
  if (process.channel) {
    process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
    process.channel.unref();
  }
}

/**
 * What the user types to start a program: a clone has none on the PATH, so its npm script says how. `asTyped`
 * respells the commands that a message quotes, such as "cambium trust", so that they can be typed as they stand.
 */
export function startedAs(name: string): { program: string; asTyped(message: string): string } {
  const program = process.env.CAMBIUM_STARTED_AS ?? name;
  // It is no setting, and says nothing of the programs that this one starts.
  delete process.env.CAMBIUM_STARTED_AS;
  const quoted = new RegExp(`(?<=")${name}(?= |")`, "g");
  return { program, asTyped: (message) => message.replace(quoted, () => program) };
}
export { keepHeapSmall } from "./heap.ts";
