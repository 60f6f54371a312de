import { setImmediate } from "node:timers/promises";
import { openTerminal } from "@cambium/cli/interactive";
import type { Flags } from "./flags.ts";

/** The prompt comes first, and takes typing while the rest of the program loads behind it. */
export async function runInteractive(flags: Flags, version: string): Promise<number> {
  const terminal = await openTerminal();
  try {
    // Loading blocks for a moment, so what has been typed already is shown first.
    await setImmediate();
    return await (await import("./interactive/run.ts")).run(terminal, flags, version);
  } finally {
    terminal.close();
  }
}
