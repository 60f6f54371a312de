import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { CambiumError } from "@cambium/protocol";

type Parsed<Options extends ParseArgsOptionsConfig> = ReturnType<
  typeof parseArgs<{ options: Options; allowPositionals: true }>
>;

/** A command's flags and at most `most` other words. Anything else is refused with the usage. */
export function readArguments<Options extends ParseArgsOptionsConfig>(
  args: string,
  { options, most, usage }: { options: Options; most: number; usage: string },
): Parsed<Options> {
  const refusal = new CambiumError("config", `Cannot read "${args.slice(0, 80)}". Usage: ${usage}`);
  try {
    const parsed = parseArgs({ args: args.split(/\s+/).filter(Boolean), options, allowPositionals: true });
    if (parsed.positionals.length <= most) return parsed;
  } catch (cause) {
    refusal.cause = cause;
  }
  throw refusal;
}
