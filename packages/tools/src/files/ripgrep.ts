import { constants, existsSync } from "node:fs";
import { access, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ToolContext } from "@cambium/protocol";
import { rgPath } from "@vscode/ripgrep";
import { explained, failure } from "./failure.ts";
import { globMatcher, nameFilter } from "./glob.ts";
import { realPath, requireRegular, shownPath } from "./paths.ts";
import { readRecords } from "./records.ts";

const MAX_SECONDS = 120;

/** The files that a search or a listing covers. */
export interface Selection {
  /** A file or a directory: absolute, with links resolved. */
  root: string;
  isDirectory: boolean;
  flags: string[];
  /** Whether a path that ripgrep names fits the glob and may be read. */
  admits(file: string): boolean;
  shown(file: string): string;
}

export async function select(
  {
    path = ".",
    glob,
    ignored,
  }: { path?: string | undefined; glob?: string | undefined; ignored?: boolean | undefined },
  { files, cwd, view }: ToolContext,
): Promise<Selection> {
  const root = await files.locate(path);
  const stats = await stat(root);
  const isDirectory = stats.isDirectory();
  if (!isDirectory) requireRegular(stats, path);
  await explained("read", path, () => access(root, constants.R_OK));
  const project = realPath(cwd);
  const pattern = isDirectory ? (glob ?? "") : "";
  const fits = pattern ? await globMatcher(pattern, [root, project]) : () => true;
  return {
    root,
    isDirectory,
    flags: [
      "--hidden",
      "--glob=!.git",
      ...(ignored ? ["--no-ignore"] : ignoreFlags(root, project)),
      ...nameFilter(pattern),
    ],
    admits: (file) => fits(file) && files.canRead(file),
    shown: (file) => shownPath(project, file, view),
  };
}

/** Without a repository to mark the top, ripgrep would also obey a `.gitignore` above the project, such as a home's. */
function ignoreFlags(root: string, project: string): string[] {
  for (let directory = root; !existsSync(join(directory, ".git")); directory = dirname(directory)) {
    if (directory === dirname(directory))
      return ["--no-require-git", ...(root === project ? ["--no-ignore-parent"] : [])];
  }
  return [];
}

/** Resolves to notes on why the result may be incomplete, other than that `take` stopped it. */
export async function ripgrep(
  { root, isDirectory, flags }: Selection,
  args: readonly string[],
  separator: "\n" | "\0",
  { exec, signal }: ToolContext,
  take: (record: Buffer) => boolean,
): Promise<string[]> {
  // With `--no-messages`, what remains on stderr is fatal, such as a bad pattern. Unreadable files only set the code.
  const common = ["--no-config", "--no-messages", "--no-ignore-messages", "--null", ...flags];
  const deadline = AbortSignal.timeout(MAX_SECONDS * 1000);
  const options = { cwd: isDirectory ? root : dirname(root), separator, signal: AbortSignal.any([signal, deadline]) };
  const { code, stderr } = await readRecords(exec, [rgPath, ...common, ...args, "--", root], options, take);
  if (code !== null && code !== 0 && stderr) throw failure(stderr.replace(/^rg: /, ""));
  if (signal.aborted) return ["[Interrupted before every file was covered.]"];
  if (deadline.aborted) return [`[Stopped after ${MAX_SECONDS} s, before every file was covered. Narrow the path.]`];
  return code === 2 ? ["[Some files could not be opened.]"] : [];
}
