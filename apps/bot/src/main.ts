import { describeFailure, exitOnceFlushed, guardProcess } from "@cambium/cli/process";
import { asTyped } from "./program.ts";
import { findSubcommand, help } from "./subcommands.ts";

declare const BUILD_VERSION: string;

async function main(argv: string[]): Promise<number> {
  const [first = ""] = argv;
  if (/^(-h|--help|help|-v|--version)$/.test(first)) {
    process.stdout.write(/^-(v|-version)$/.test(first) ? `cambium-bot ${BUILD_VERSION}\n` : help());
    return 0;
  }
  // `--config FILE` may also come before the command.
  const leading = first === "--config" ? 2 : first.startsWith("--config=") ? 1 : 0;
  const named = /^[^-]/.test(argv[leading] ?? "");
  const { run } = await findSubcommand(named ? (argv[leading] as string) : "run").load();
  return run(named ? [...argv.slice(leading + 1), ...argv.slice(0, leading)] : argv);
}

async function report(error: unknown): Promise<number> {
  const { text, exitCode } = describeFailure(error);
  const mask = await (await import("./surroundings.ts")).maskForErrors();
  process.stderr.write(`cambium-bot: ${asTyped(mask.text(text))}\n`);
  return exitCode;
}

guardProcess("cambium-bot");
void main(process.argv.slice(2)).catch(report).then(exitOnceFlushed);
