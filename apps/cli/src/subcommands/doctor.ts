import { printable } from "@cambium/cli";
import { diagnose } from "@cambium/sdk/program";
import { EXIT_CODES, UsageError } from "../exit.ts";
import { parseFlags } from "../flags.ts";
import { hostOptionsOf, surroundingsOf } from "../start.ts";

const USAGE = `Usage: cambium doctor [FLAGS] [--output json]
       cambium doctor [FLAGS] explain CALL

Checks the configuration, provider, key, context window, git, sandbox, data folder and MCP
servers, and says how to fix each problem. It exits with 1 if Cambium cannot work as it is.
explain says which rule decides a call, such as "git push" or "write_file docs/a.md".
FLAGS are those of a run, such as --model, --approval-mode and --config.
`;

export async function run(args: string[]): Promise<number> {
  const at = args.findIndex((word) => word === "explain" || word === "--explain");
  const own = at === -1 ? args : args.slice(0, at);
  if (/^[^-]/.test(own[0] ?? "")) throw new UsageError(`Unexpected argument "${own[0]}".\n${USAGE.split("\n\n")[0]}`);
  const flags = parseFlags(own);
  if (flags.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const call =
    at === -1
      ? ""
      : args
          .slice(at + 1)
          .join(" ")
          .trim();
  if (at !== -1 && call === "")
    throw new UsageError('Name a call to explain, such as: cambium doctor explain "git push"');
  const { text, data, ok } = await diagnose(
    () => surroundingsOf(flags),
    { ...hostOptionsOf(flags), canAsk: true },
    call,
  );
  const lines = flags.output === "json" ? [data].flat().map((row) => JSON.stringify(row)) : [printable(text)];
  process.stdout.write(`${lines.join("\n")}\n`);
  return ok === false ? EXIT_CODES.failed : EXIT_CODES.done;
}
