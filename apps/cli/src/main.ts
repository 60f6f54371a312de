import { exitOnceFlushed, guardProcess } from "@cambium/cli/process";
import { report } from "./exit.ts";
import { asksForJson, type Flags, parseFlags } from "./flags.ts";
import { findSubcommand } from "./subcommands.ts";

declare const BUILD_VERSION: string;

/** Each path loads only what it needs: `--version` none of the agent, and `--prompt` none of Ink. */
async function main(argv: string[]): Promise<number> {
  const [first = "", ...rest] = argv;
  if (/^[^-]/.test(first)) return (await findSubcommand(first).load()).run(rest);

  let flags: Flags;
  try {
    flags = parseFlags(argv);
  } catch (error) {
    if (!asksForJson(argv)) throw error;
    return (await import("./one-shot.ts")).reportInJson(error);
  }
  if (flags.version || flags.help) {
    process.stdout.write(flags.version ? `cambium ${BUILD_VERSION}\n` : (await import("./help.ts")).help());
    return 0;
  }
  if (flags.list) return (await import("./list.ts")).listSessions(flags);
  if (flags.prompt !== undefined || !process.stdin.isTTY) return (await import("./one-shot.ts")).runOneShot(flags);
  return (await import("./interactive.ts")).runInteractive(flags, BUILD_VERSION);
}

guardProcess("cambium");
void main(process.argv.slice(2)).catch(report).then(exitOnceFlushed);
