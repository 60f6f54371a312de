import { counted, type ToolContext, type ToolOutput } from "@cambium/protocol";
import { openRepository, SHALLOW_SUBMODULES, withheldNote } from "./repository.ts";
import type { StatusInput } from "./tools.ts";

export async function status({ path = "." }: StatusInput, context: ToolContext): Promise<ToolOutput> {
  const { run, pathspecs, canRead, shown } = await openRepository(path, context);
  const records: string[] = [];
  const flags = ["--porcelain=v1", "-z", "--branch", "--untracked-files=normal", SHALLOW_SUBMODULES];
  await run(["status", ...flags, "--", ...pathspecs], "\0", (record) => records.push(record.toString()) > 0);

  const [branch = "", ...entries] = records;
  const lines: string[] = [];
  let withheld = 0;
  for (let index = 0; index < entries.length; index++) {
    const entry = entries[index] ?? "";
    const [state, name] = [entry.slice(0, 2), entry.slice(3)];
    // A rename or a copy is followed by the name that it came from.
    const source = /[RC]/.test(state) ? entries[++index] : undefined;
    if (!canRead(name)) withheld++;
    else lines.push(`${state} ${source && canRead(source) ? `${shown(source)} -> ` : ""}${shown(name)}`);
  }
  const clean = lines.length + withheld === 0 ? ["No changes."] : [];
  return {
    text: [branch, ...lines, ...clean, ...withheldNote(withheld)].join("\n"),
    display: { summary: `${branch.slice(3)}: ${counted(lines.length, "changed path")}` },
  };
}
