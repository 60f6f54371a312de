import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { UsageError } from "@cambium/cli/process";
import type { BotOptions } from "@cambium/sdk/bot";

const COMMON = { config: { type: "string" }, help: { type: "boolean", short: "h" } } as const;

type Parsed<Own> = ReturnType<typeof parseArgs<{ options: Own & typeof COMMON; allowPositionals: true }>>;

/** A subcommand's flags and its at most `words` other arguments. With `--help` it prints the usage and gives nothing. */
export function parseFlags<const Own extends ParseArgsOptionsConfig>(
  args: string[],
  { usage, own, words = 0 }: { usage: string; own: Own; words?: number },
): Parsed<Own> | undefined {
  let parsed: Parsed<Own>;
  try {
    parsed = parseArgs({ args, options: { ...own, ...COMMON }, allowPositionals: true });
  } catch (error) {
    throw misuse(`${(error as Error).message.split(/\.\s/)[0]}.`, usage);
  }
  if ("help" in parsed.values) return void process.stdout.write(usage);
  const extra = parsed.positionals[words];
  if (extra !== undefined) throw misuse(`Unexpected argument "${extra}".`, usage);
  return parsed;
}

export function misuse(problem: string, usage: string): UsageError {
  return new UsageError(`${problem}\n${usage.split("\n\n")[0]}`);
}

export const OUTPUT = { output: { type: "string" } } as const;

export function wantsJson({ output = "text" }: { output?: string }): boolean {
  if (output === "text" || output === "json") return output === "json";
  throw new UsageError(`--output takes text or json, not "${output}".`);
}

export const MODEL = {
  provider: { type: "string" },
  model: { type: "string" },
  "base-url": { type: "string" },
} as const;

export function botOptionsOf(flags: Partial<Record<keyof typeof MODEL | "config", string>>): BotOptions {
  return { configFile: flags.config, provider: flags.provider, model: flags.model, baseUrl: flags["base-url"] };
}
