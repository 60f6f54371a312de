import { relative, sep } from "node:path";
import { type CommandContext, counted, formatSize, type ToolOutput } from "@cambium/protocol";
import { decodeLine } from "../files/encoding.ts";
import { failure } from "../files/failure.ts";
import { shownPath } from "../files/paths.ts";
import { openRepository, type Repository, SHALLOW_SUBMODULES, withheldNote } from "./repository.ts";
import { commitOf, emptyTree, findCommit, resolveRange } from "./revision.ts";
import type { DiffInput } from "./tools.ts";

const MAX_PATCH_BYTES = 4_000_000;
const FLAGS = ["--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", SHALLOW_SUBMODULES];

interface FileCount {
  name: string;
  /** `undefined` for a binary file. */
  lines: { added: number; removed: number } | undefined;
}

export async function diff({ path = ".", ref, staged, stat }: DiffInput, context: CommandContext): Promise<ToolOutput> {
  const repository = await openRepository(path, context);
  const sides = await sidesOf(repository, ref);
  if (staged && sides.join("..").includes(".."))
    throw failure("staged compares the index with one commit, not a range.");
  const command = ["diff", ...FLAGS, ...(staged ? ["--cached"] : []), ...sides];

  const changed = await countChanges(repository, command);
  const { shown = [], withheld = [] } = Object.groupBy(changed, ({ name }) =>
    repository.canRead(name) ? "shown" : "withheld",
  );
  const added = shown.reduce((sum, { lines }) => sum + (lines?.added ?? 0), 0);
  const removed = shown.reduce((sum, { lines }) => sum + (lines?.removed ?? 0), 0);
  const summary = `${counted(shown.length, "file")} changed (+${added} -${removed})`;

  let body = changed.length === 0 ? ["No changes in tracked files."] : [];
  if (shown.length > 0 && stat) {
    const row = ({ name, lines }: FileCount): string =>
      `${repository.shown(name)}\t${lines ? `+${lines.added} -${lines.removed}` : "binary"}`;
    body = [...shown.map(row), summary];
  } else if (shown.length > 0) body = await patch(repository, command, withheld);
  return { text: [...body, ...withheldNote(withheld.length)].join("\n"), display: { summary } };
}

async function sidesOf(repository: Repository, ref: string | undefined): Promise<string[]> {
  if (!ref || ref === "HEAD") return [(await findCommit(repository, "HEAD")) ?? (await emptyTree(repository))];
  if (!ref.endsWith("^!")) return [await resolveRange(repository, ref)];
  const commit = await commitOf(repository, ref.slice(0, -2));
  return [(await findCommit(repository, `${commit}^`)) ?? (await emptyTree(repository)), commit];
}

async function countChanges({ run, pathspecs }: Repository, command: readonly string[]): Promise<FileCount[]> {
  const changed: FileCount[] = [];
  await run([...command, "--numstat", "-z", "--no-renames", "--", ...pathspecs], "\0", (record) => {
    const [, added, removed, name] = /^(\S+)\t(\S+)\t(.*)$/s.exec(record.toString()) ?? [];
    const lines = added === "-" ? undefined : { added: Number(added), removed: Number(removed) };
    if (name) changed.push({ name, lines });
    return true;
  });
  return changed;
}

async function patch(repository: Repository, command: readonly string[], withheld: FileCount[]): Promise<string[]> {
  // A byte that is not UTF-8 cannot be passed back as an argument, so a wildcard stands for it.
  const exclusions = withheld.map(
    ({ name }) => `:(top,exclude)${name.replace(/[\\*?[]/g, "\\$&").replaceAll("\ufffd", "*")}`,
  );
  const args = [...command, "--find-renames", ...prefixFlags(repository), "--", ...repository.pathspecs, ...exclusions];
  const lines: string[] = [];
  let room = MAX_PATCH_BYTES;
  const complete = await repository.run(args, "\n", (record) => {
    lines.push(decodeLine(record.subarray(0, room), record.length > room));
    room -= record.length + 1;
    return room > 0;
  });
  if (!complete) lines.push(`[The diff was cut at ${formatSize(MAX_PATCH_BYTES)}. Use stat, then give a path.]`);
  return lines;
}

/** Makes the patch name files as the other tools do: from the project, wherever the repository's top is. */
function prefixFlags({ top, project, scope }: Repository): string[] {
  const below = relative(top, project).replaceAll(sep, "/");
  const within = below !== "" && `${scope}/`.startsWith(`${below}/`);
  const base = within || below === "" ? "" : `${shownPath(project, top).replace(/^\//, "")}/`;
  return [...(within ? [`--relative=${below}/`] : []), `--src-prefix=a/${base}`, `--dst-prefix=b/${base}`];
}
