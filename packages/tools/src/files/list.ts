import { lstatSync, readlinkSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, sep } from "node:path";
import { counted, formatSize, type ToolContext, type ToolOutput } from "@cambium/protocol";
import { explained } from "./failure.ts";
import { ripgrep, type Selection, select } from "./ripgrep.ts";
import type { ListInput } from "./tools.ts";

/** A walk of a home directory or a whole disk has to end somewhere. */
const MAX_WALKED = 200_000;

/** Up to this many files, a directory is listed in full; past it, subdirectories are summed up. */
const MAX_UNFOLDED = 200;

export async function list(input: ListInput, context: ToolContext): Promise<ToolOutput> {
  const { path = ".", glob, ignored } = input;
  const { cap } = context;
  const selection = await select(input, context);
  const files: string[] = [];
  let walked = 0;
  const notes = await ripgrep(selection, ["--files"], "\0", context, (record) => {
    const file = record.toString();
    if (selection.admits(file)) files.push(file);
    return ++walked < MAX_WALKED;
  });

  const rows = new Map<string, string | undefined>();
  if (glob || !selection.isDirectory) for (const file of files) rows.set(file, undefined);
  else await explained("list", path, () => overview(rows, files, selection));

  const lines: string[] = [];
  let room = cap.max_chars - 300;
  for (const file of [...rows.keys()].sort()) {
    const line = selection.shown(file) + (rows.get(file) ?? details(file));
    room -= line.length + 1;
    if (lines.length > 0 && (room < 0 || lines.length >= cap.max_lines - 3)) break;
    lines.push(line);
  }
  if (lines.length < rows.size) lines.push(`[${lines.length} of ${rows.size} shown. Narrow the path or glob.]`);
  if (walked >= MAX_WALKED) lines.push(`[Stopped looking after ${MAX_WALKED} files. Narrow the path.]`);
  if (rows.size === 0) {
    const skipped = ignored ? "" : " Ignored files were left out.";
    const advice = /^[\w.-]+$/.test(glob ?? "") ? ` For part of a name, use *${glob}*.` : "";
    lines.push(glob ? `No files in ${path} match ${glob}.${advice}${skipped}` : `${path} has no files.${skipped}`);
  }
  const summary = `Listed ${counted(files.length, "file")} in ${path}${glob ? ` matching ${glob}` : ""}`;
  return { text: [...lines, ...notes].join("\n"), display: { summary } };
}

/** Fills `rows` with what to say of each path; `undefined` stands for its size and date. */
async function overview(
  rows: Map<string, string | undefined>,
  files: readonly string[],
  { root, admits }: Selection,
): Promise<void> {
  const prefix = join(root, sep).length;
  const counts = new Map<string, number>();
  for (const file of files) {
    const end = file.indexOf(sep, prefix);
    if (end >= 0 && files.length > MAX_UNFOLDED) {
      const directory = file.slice(0, end);
      counts.set(directory, (counts.get(directory) ?? 0) + 1);
    } else rows.set(file, undefined);
  }
  for (const [directory, count] of counts) rows.set(directory, `/\t${counted(count, "file")}`);

  // Ripgrep names neither links nor empty directories.
  for (const entry of await readdir(root, { withFileTypes: true })) {
    const path = join(root, entry.name);
    if (entry.isSymbolicLink() && admits(path)) rows.set(path, ` -> ${readlinkSync(path)}`);
    else if (entry.isDirectory() && !counts.has(path) && admits(path) && (await isEmpty(path)))
      rows.set(path, "/\tempty");
  }
}

function isEmpty(directory: string): Promise<boolean> {
  return readdir(directory).then(
    (names) => names.length === 0,
    () => false,
  );
}

function details(file: string): string {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return "";
  const local = new Date(stats.mtimeMs - stats.mtime.getTimezoneOffset() * 60_000);
  return `\t${formatSize(stats.size)}\t${local.toISOString().slice(0, 16).replace("T", " ")}`;
}
