import { type Logger, pino } from "pino";
import { loadMask } from "../masking.ts";
import type { Surroundings } from "../surroundings.ts";

/** Lines of JSON, at `log_level`. Each is masked as it is written, so no caller can put a credential in the log. */
export async function createLog(
  surroundings: Surroundings,
  output: { write(line: string): unknown } = process.stderr,
): Promise<Logger> {
  const mask = await loadMask(surroundings);
  return pino(
    {
      level: surroundings.config.values.log_level,
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      // Masked as values and not as a line, in which a credential could be hidden by an escape.
      hooks: { streamWrite: (line) => `${JSON.stringify(mask.json(JSON.parse(line)))}\n` },
    },
    output,
  );
}
