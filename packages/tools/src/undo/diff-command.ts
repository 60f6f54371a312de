import type { CommandContext, CommandResult } from "@cambium/protocol";
import { diff } from "../git/diff.ts";
import { openRepository } from "../git/repository.ts";
import { readArguments } from "./arguments.ts";

const MOST_UNTRACKED = 50;

export async function showDiff(args: string, context: CommandContext): Promise<CommandResult> {
  const options = { stat: { type: "boolean" } } as const;
  const { values, positionals } = readArguments(args, { options, most: 1, usage: "/diff [REF] [--stat]" });
  const [ref] = positionals;
  const { text, display } = await diff({ ref, stat: values.stat }, context);
  // A range compares two commits, so the work tree is no part of it.
  const untracked = /\.\.|\^!$/.test(ref ?? "") ? [] : await untrackedLines(context);
  return { text: [text, ...untracked].join("\n"), ...(display && { display }) };
}

/** Git's diff leaves out new files, which are often the larger part of an agent's work. */
async function untrackedLines(context: CommandContext): Promise<string[]> {
  const { run, pathspecs, canRead, shown } = await openRepository(".", context);
  const lines: string[] = [];
  const args = ["ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"];
  const complete = await run([...args, "--", ...pathspecs], "\0", (record) => {
    if (canRead(record.toString())) lines.push(`  ${shown(record.toString())}`);
    return lines.length <= MOST_UNTRACKED;
  });
  return lines.length === 0
    ? []
    : ["Untracked:", ...lines.slice(0, MOST_UNTRACKED), ...(complete ? [] : ["  and more"])];
}
