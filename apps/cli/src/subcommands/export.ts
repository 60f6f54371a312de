import { parseArgs } from "node:util";
import { exportSession } from "@cambium/sdk";
import { loadMask } from "@cambium/sdk/program";
import { UsageError } from "../exit.ts";
import { savedSession, withJournal } from "../saved-session.ts";
import { surroundingsOf } from "../start.ts";

const FORMATS = ["markdown", "html", "atif", "jsonl"] as const;

const USAGE = `Usage: cambium export [SESSION] [--format ${FORMATS.join("|")}] [--full] [--config FILE]

  markdown  The transcript, for an issue or a pull request (the default)
  html      One page with the transcript, diffs, and a chart of context size and cost
  atif      The Agent Trajectory Interchange Format, v1.8
  jsonl     The journal's own entries, one a line

SESSION is a key or an id; by default the latest in this directory. The export goes to stdout,
with credentials masked. --full gives long outputs whole, not as the model saw them.
`;

export async function run(args: string[]): Promise<number> {
  const options = {
    format: { type: "string", short: "f", default: "markdown" },
    full: { type: "boolean", default: false },
    config: { type: "string" },
    help: { type: "boolean", short: "h" },
  } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const format = FORMATS.find((name) => name === values.format);
  if (!format) throw new UsageError(`--format takes ${FORMATS.join(", ")}, not "${values.format}".`);
  if (positionals.length > 1) throw new UsageError("Name one session. To save the export, add > FILE.");

  const surroundings = await surroundingsOf({ config: values.config });
  const mask = await loadMask(surroundings);
  const text = await withJournal(surroundings, async (journal) => {
    const session = await savedSession(journal, positionals[0], surroundings.cwd);
    return exportSession(journal, session, { format, mask, full: values.full });
  });
  process.stdout.write(text);
  return 0;
}
