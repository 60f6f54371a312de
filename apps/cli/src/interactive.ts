import { UsageError } from "./exit.ts";
import type { Flags } from "./flags.ts";

export async function runInteractive(_flags: Flags, _version: string): Promise<number> {
  throw new UsageError('Give a task with -p "TASK".');
}
