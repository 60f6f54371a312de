import { describeFailure } from "@cambium/cli/process";
import { asTyped } from "./program.ts";

export { EXIT_CODES, UsageError } from "@cambium/cli/process";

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

/** Prints an error and returns its exit code. */
export async function report(error: unknown): Promise<number> {
  const { text, exitCode } = describeFailure(error);
  process.stderr.write(`cambium: ${asTyped(await masked(text))}\n`);
  return exitCode;
}
