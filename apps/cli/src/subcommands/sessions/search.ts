import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { journalOf } from "@cambium/sdk";
import { homeDirs, searchConversations } from "@cambium/sdk/program";
import { UsageError } from "../../exit.ts";
import { isJson } from "../../flags.ts";
import { standaloneMask } from "../../masking.ts";

const USAGE = `Usage: cambium sessions search WORDS… [--here] [--limit N] [--output text|json]

Finds the passages of saved conversations that hold all the words, also those
that have left a model's context. Use '"two words"' for a phrase and word* for
a prefix. --here keeps to sessions of the current directory.
`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      here: { type: "boolean" },
      limit: { type: "string", default: "20" },
      output: { type: "string", default: "text" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const words = positionals.join(" ").trim();
  const limit = Number(values.limit);
  if (words === "") throw new UsageError("Say what to look for: cambium sessions search WORDS.");
  if (!Number.isInteger(limit) || limit < 1 || limit > 500)
    throw new UsageError("--limit takes a number from 1 to 500.");
  const json = isJson(values.output);

  const mask = await standaloneMask();
  const journal = await journalOf({ dirs: homeDirs(process.env) });
  const query = { words, limit, cwd: values.here ? process.cwd() : undefined };
  const { text, data } = await searchConversations(journal, query).finally(journal.close);
  const masked = (_key: string, value: unknown): unknown => (typeof value === "string" ? mask.text(value) : value);
  if (json) {
    for (const hit of data) process.stdout.write(`${JSON.stringify({ type: "match", ...hit }, masked)}\n`);
  } else (data.length > 0 ? process.stdout : process.stderr).write(`${printable(mask.text(text))}\n`);
  return 0;
}
