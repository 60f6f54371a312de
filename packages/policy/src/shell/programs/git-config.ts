import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const SECTION = /\[\s*(filter|include|includeif|pager|gpg|hook|protocol)\b/i;
const KEY =
  /(?:^|\])[ \t]*(fsmonitor(?![ \t]*=[ \t]*false\s*$)|textconv|command|external|driver|pager|sshcommand|askpass|gitproxy|program|uploadpack|promisor|partialclone|showsignature|alternaterefscommand|helper(?=\s*=\s*"?[!/.]))\b/im;

const MAX_SUBMODULE_DEPTH = 4;

/**
 * Whether the repository that holds a directory could make a reading git command run a program of its choice.
 * A clone does not carry its configuration along, but an unpacked archive or a nested bare repository does.
 */
export function namesPrograms(directory: string): boolean {
  for (let current = directory; ; current = dirname(current)) {
    if (existsSync(join(current, "HEAD")) && ["objects", "commondir"].some((name) => existsSync(join(current, name))))
      return true;
    if (existsSync(join(current, ".git"))) return checkoutNamesPrograms(current, 0);
    if (dirname(current) === current) return false;
  }
}

function checkoutNamesPrograms(checkout: string, depth: number): boolean {
  if (depth > MAX_SUBMODULE_DEPTH) return true;
  const gitDir = resolve(checkout, /^gitdir: *(.*)/.exec(textAt(join(checkout, ".git")))?.[1] ?? ".git");
  const common = resolve(gitDir, textAt(join(gitDir, "commondir")).trim());
  const config = `${textAt(join(common, "config"))}\n${textAt(join(gitDir, "config.worktree"))}`;
  if (SECTION.test(config) || KEY.test(config)) return true;

  // `git status` refreshes the index, which runs this hook.
  const hooks = [join(common, "hooks"), ...valuesOf("hookspath", config).map((path) => resolve(checkout, path))];
  if (hooks.some((folder) => existsSync(join(folder, "post-index-change")))) return true;

  return valuesOf("path", textAt(join(checkout, ".gitmodules")))
    .map((path) => resolve(checkout, path))
    .some((submodule) => existsSync(join(submodule, ".git")) && checkoutNamesPrograms(submodule, depth + 1));
}

function valuesOf(key: string, config: string): string[] {
  const lines = config.matchAll(new RegExp(`(?:^|\\])[ \\t]*${key}[ \\t]*=[ \\t]*"?([^"\\r\\n]*)`, "gim"));
  return Array.from(lines, ([, value = ""]) => value.trim());
}

function textAt(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8").replace(/^\uFEFF/, "") : "";
  } catch {
    return "";
  }
}
