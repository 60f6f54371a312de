import type { TurnStatus } from "@cambium/protocol";
import { asTyped } from "./program.ts";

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

type Masking = { text(text: string): string };

let runMask: Masking | undefined;

/** From now on errors are masked with all that this run knows, which is more than the configuration says. */
export function maskErrorsWith(mask: Masking): void {
  runMask = mask;
}

export async function masked(text: string): Promise<string> {
  runMask ??= await (await import("./masking.ts")).standaloneMask();
  return runMask.text(text);
}

/** Prints an error and returns its exit code. Only a bug, which has no code, gets a stack trace. */
export async function report(error: unknown): Promise<number> {
  const code = error instanceof Error && "code" in error ? String(error.code) : undefined;
  const text =
    error instanceof Error ? (code ? error.message : `Internal error. Please report it.\n${error.stack}`) : error;
  process.stderr.write(`cambium: ${asTyped(await masked(String(text)))}\n`);
  return code === "config" || code?.startsWith("ERR_PARSE_ARGS") ? EXIT_CODES.usage : EXIT_CODES.failed;
}

export function guardProcess(): void {
  // A reader that has left, as with `| head`, is no reason to abandon a turn halfway.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "EPIPE" || error.code === "EIO") return;
      if (stream === process.stdout) process.stderr.write(`cambium: ${error.message}\n`);
      process.exit(EXIT_CODES.failed);
    });
  }
  // Under an older Node this is the launcher's child, and must not outlive a SIGKILL that could not be forwarded.
  if (process.channel) {
    process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
    process.channel.unref();
  }
}
