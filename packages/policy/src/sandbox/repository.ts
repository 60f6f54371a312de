import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { realPath } from "../paths.ts";
import { entryAt } from "./paths.ts";

export interface Repository {
  /** The top of the working tree, which may be above the project. */
  root: string;
  /** Where git keeps its hooks, configuration and objects. A linked worktree has two, both elsewhere. */
  gitDirectories: string[];
}

export function repositoryOf(directory: string): Repository | undefined {
  const dotGit = join(directory, ".git");
  const gitDirectory = entryAt(dotGit)?.isFile() ? pointer(dotGit, /^gitdir: (.+)/) : dotGit;
  // A pointer makes its target readable, so it is believed only when a repository is really there.
  if (gitDirectory && isGitDirectory(gitDirectory)) {
    const common = pointer(join(gitDirectory, "commondir"), /^(.+)/);
    const all = common && isGitDirectory(common) ? [gitDirectory, common] : [gitDirectory];
    return { root: directory, gitDirectories: all.map((path) => realPath(path)) };
  }
  return dirname(directory) === directory ? undefined : repositoryOf(dirname(directory));
}

function isGitDirectory(path: string): boolean {
  return existsSync(join(path, "HEAD")) && ["objects", "commondir"].some((name) => existsSync(join(path, name)));
}

function pointer(file: string, pattern: RegExp): string | undefined {
  try {
    const target = pattern.exec(readFileSync(file, "utf8"))?.[1];
    return target && resolve(dirname(file), target.trim());
  } catch {
    return undefined;
  }
}
