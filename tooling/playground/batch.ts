import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CambiumError, hasCode, messageOf } from "@cambium/protocol";
import { report, settingsText } from "./report.ts";
import type { RunResult } from "./result.ts";
import { type RunOptions, runTask } from "./run.ts";
import type { Settings, Task } from "./task.ts";

export interface Batch {
  tasks: Task[];
  /** Each is laid over the settings that all runs share. */
  variants: Settings[];
  rounds: number;
}

/** Every combination of some keys' values. */
export function variantsOf(choices: readonly (readonly [key: string, values: string[]])[]): Settings[] {
  return choices.reduce<Settings[]>(
    (variants, [key, values]) => variants.flatMap((variant) => values.map((value) => ({ ...variant, [key]: value }))),
    [{}],
  );
}

/** Variants take turns, so that a provider's bad hour falls on all alike. It goes on after a run that breaks. */
export async function runBatch(
  { tasks, variants, rounds }: Batch,
  folder: string,
  options: RunOptions,
): Promise<{ results: RunResult[]; broken: number }> {
  if (existsSync(folder)) throw new CambiumError("config", `${folder} exists. Give another --label, or remove it.`);
  const results: RunResult[] = [];
  let broken = 0;
  for (let round = 1; round <= rounds; round++) {
    for (const task of tasks) {
      for (const [index, variant] of variants.entries()) {
        const name = [task.name, ...(variants.length > 1 ? [`v${index + 1}`] : []), round].join("-");
        const settings = { ...options.settings, ...variant };
        console.error(`${name}: ${settingsText({ settings })}`);
        try {
          results.push(await runTask(task, join(folder, name), { ...options, settings }));
        } catch (error) {
          if (hasCode(error, "config")) throw error;
          broken += 1;
          console.error(`${name} broke: ${messageOf(error)}`);
        }
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, "report.md"), report(results));
      }
    }
  }
  return { results, broken };
}
