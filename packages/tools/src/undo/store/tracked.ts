import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { type GitPath, runGit, splitRecords } from "./git.ts";
import { projectOnly, type Store, writeWhole } from "./layout.ts";

/** The user's own repository, which is only ever read. */
export interface Repository {
  /** Changes whenever the tracked files or the private ignore rules may have. */
  stamp: string;
  excludeFile: string;
}

export function repositoryOf({ workTree }: Store): Repository | undefined {
  const dotGit = join(workTree, ".git");
  const found = statSync(dotGit, { throwIfNoEntry: false });
  if (!found) return undefined;
  // In a linked work tree or a submodule, `.git` is a file that points to the directory.
  const gitDir = found.isFile() ? resolve(workTree, firstLine(dotGit).replace(/^gitdir: /, "")) : dotGit;
  const excludeFile = resolve(gitDir, firstLine(join(gitDir, "commondir")), "info", "exclude");
  const stamps = [join(gitDir, "index"), excludeFile].map((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return `${stats?.size}@${stats?.mtimeMs}`;
  });
  return { stamp: stamps.join(), excludeFile };
}

function firstLine(path: string): string {
  return isFile(path) ? (readFileSync(path, "utf8").split(/\r?\n/)[0] ?? "") : "";
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export function adoptExcludes(store: Store, { excludeFile }: Repository): void {
  const copy = join(store.dir, "info", "exclude");
  if (isFile(excludeFile)) writeWhole(copy, readFileSync(excludeFile));
  else rmSync(copy, { force: true });
}

/** What the user's repository tracks, or only those of them that match an ignore rule. */
export async function trackedFiles(store: Store, which: "all" | "ignored", signal: AbortSignal): Promise<GitPath[]> {
  if (!repositoryOf(store)) return [];
  const filter = which === "ignored" ? ["--ignored", "--exclude-standard"] : [];
  // A listing can start two programs that a repository names: a file system monitor, and a partial clone's transport.
  const args = ["-c", "core.fsmonitor=", "ls-files", "-z", "--cached", ...filter, ...projectOnly(store)];
  const env = { ...store.env, GIT_ALLOW_PROTOCOL: "", GIT_NO_LAZY_FETCH: "1" };
  try {
    return splitRecords(await runGit(args, { cwd: store.workTree, env, signal }));
  } catch {
    signal.throwIfAborted();
    // A repository that git refuses, as broken or another user's, is still a folder of files.
    return [];
  }
}
