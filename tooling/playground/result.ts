import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CambiumError } from "@cambium/protocol";
import * as z from "zod";

export const RESULT_FILE = "result.json";

const figure = z.number().nullable();
const schema = z.object({
  run: z.string(),
  task: z.string(),
  /** What was set for this run, beyond the task's own settings. */
  settings: z.record(z.string(), z.string()),
  model: z.string(),
  scripted: z.boolean(),
  /** The turn's own, or `timeout`, or `crashed` when it reported none. */
  status: z.string(),
  reason: z.string().optional(),
  passed: z.boolean(),
  changed_files: z.int(),
  seconds: z.number(),
  steps: z.int(),
  calls: z.int(),
  failed_calls: z.int(),
  refused_calls: z.int(),
  /** What each edit of the context saved, in tokens. */
  edits: z.array(z.object({ reason: z.string(), saved: figure })),
  peak_tokens: figure,
  input_tokens: figure,
  cache_read_tokens: figure,
  output_tokens: figure,
  cost_usd: figure,
});

export type RunResult = z.output<typeof schema>;

/** The result of a run's folder, or those of the runs and batches in a folder. */
export function resultsIn(folder: string, depth = 2): RunResult[] {
  if (!existsSync(folder)) throw new CambiumError("config", `There is nothing in ${folder}. Run a task first.`);
  const file = join(folder, RESULT_FILE);
  if (!existsSync(file)) {
    const inside = depth > 0 ? readdirSync(folder, { withFileTypes: true }).filter((each) => each.isDirectory()) : [];
    return inside.flatMap(({ name }) => resultsIn(join(folder, name), depth - 1));
  }
  try {
    return [schema.parse(JSON.parse(readFileSync(file, "utf8")))];
  } catch (cause) {
    throw new CambiumError("config", `${file} is not the result of a run. Remove that run.`, { cause });
  }
}
