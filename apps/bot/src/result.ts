import { printable } from "@cambium/cli";
import { EXIT_CODES } from "@cambium/cli/process";
import type { CommandResult } from "@cambium/protocol";
import { asTyped } from "./program.ts";

/** Prints a result as text, or its data as an object a line, and gives the exit code. */
export function printResult({ text, data, ok }: CommandResult, json: boolean): number {
  const lines = json ? [data].flat().map((row) => JSON.stringify(row)) : [asTyped(printable(text))];
  process.stdout.write(lines.map((line) => `${line}\n`).join(""));
  return ok === false ? EXIT_CODES.failed : EXIT_CODES.done;
}
