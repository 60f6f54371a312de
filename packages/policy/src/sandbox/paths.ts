import { lstatSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const MAX_LINKS = 40;

/** Whether `path` is `directory` or lies under it. Both are absolute and normalised. */
export function inside(path: string, directory: string): boolean {
  return (
    path.startsWith(directory) &&
    (path.length === directory.length || path[directory.length] === "/" || directory === "/")
  );
}

export function insideAny(path: string, directories: readonly string[]): boolean {
  return directories.some((directory) => inside(path, directory));
}

/** What is at a path, without following a link there; `undefined` also when it is out of reach. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Where opening or creating `path` would land. A link to something that does not exist yet is followed too. */
export function landing(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    if (parent === path) return path;
    const here = join(landing(parent, links), basename(path));
    if (links >= MAX_LINKS || !entryAt(here)?.isSymbolicLink()) return here;
    // Not normalised, because `..` after a link means the parent of that link's target.
    const target = readlinkSync(here);
    return resolve(landing(target.startsWith("/") ? target : `${dirname(here)}/${target}`, links + 1));
  }
}

/** The directories strictly between the two, outermost first. */
export function between(ancestor: string, path: string): string[] {
  const parent = dirname(path);
  return parent === ancestor || parent === path ? [] : [...between(ancestor, parent), parent];
}
