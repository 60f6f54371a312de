import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { UsageError } from "../../exit.ts";

type Parsed<Options extends ParseArgsOptionsConfig> = ReturnType<
  typeof parseArgs<{ options: Options; allowPositionals: true }>
>;

/** Parses flags and between `min` and `max` other arguments. */
export function parse<Options extends ParseArgsOptionsConfig>(
  args: string[],
  usage: string,
  [min, max]: [number, number],
  options: Options = {} as Options,
): Parsed<Options> {
  const parsed = parseArgs({ args, options, allowPositionals: true });
  if (parsed.positionals.length < min || parsed.positionals.length > max) throw new UsageError(usage.trimEnd());
  return parsed;
}

/** A subcommand that prints `usage` when asked for help. */
export function withHelp(
  usage: string,
  run: (args: string[]) => number | Promise<number>,
): (args: string[]) => Promise<number> {
  return async (args) => {
    const flags = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
    if (!flags.includes("--help") && !flags.includes("-h")) return run(args);
    process.stdout.write(usage);
    return 0;
  };
}
