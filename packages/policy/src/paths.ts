import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { isWithin } from "@cambium/protocol";
import picomatch from "picomatch/posix.js";

const MAX_LINKS = 40;
const MAX_PATH = 4_096;

/**
 * Where a path really leads: links are resolved through its deepest existing ancestor. A dangling link is followed
 * too, since writing to it creates its target.
 */
export function realPath(path: string, links = 0): string {
  // No system opens a longer one.
  if (path.length > MAX_PATH) return resolve(path);
  const real = attempt(() => existsSync(path) && realpathSync.native(path));
  const parent = dirname(path);
  if (real || parent === path) return real || path;
  const directory = realPath(parent, links);
  const joined = join(directory, basename(path));
  const target = attempt(() => lstatSync(joined, { throwIfNoEntry: false })?.isSymbolicLink() && readlinkSync(joined));
  return target && links < MAX_LINKS ? realPath(under(directory, target), links + 1) : joined;
}

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** Joins without tidying: after a link, `..` leads to the parent of its target. */
export function under(directory: string, path: string): string {
  return isAbsolute(path) ? path : `${directory === sep ? "" : directory}${sep}${path}`;
}

/** A configured path or glob, standing for what it names and everything below. */
export interface PathPattern {
  text: string;
  /** The real directory or file above its first wildcard. */
  base: string;
  /** What follows the base, if it has wildcards. */
  glob: string | undefined;
  covers(path: string): boolean;
}

export function expandHome(path: string, home: string): string {
  return path.replace(/^(~|\$HOME|\$\{HOME\})(?=$|\/)/, () => home);
}

export function pathPattern(text: string, project: string, home: string): PathPattern {
  const segments = expandHome(text, home).split("/");
  const wild = segments.findIndex((segment) => /[*?{]/.test(segment));
  const head = wild < 0 ? segments : segments.slice(0, wild);
  const written = resolve(project, head.join("/") || (head.length > 0 ? "/" : "."));
  const base = realPath(written);
  const bases = [...new Set([base, written])];
  if (wild < 0) return { text, base, glob: undefined, covers: (path) => bases.some((root) => isWithin(root, path)) };

  const glob = segments.slice(wild).filter(Boolean).join("/");
  const matches = picomatch([glob, `${glob}/**`], { dot: true, nonegate: true, noextglob: true });
  const below = (root: string, path: string): string => path.slice(root === sep ? 1 : root.length + 1);
  const covers = (path: string): boolean =>
    bases.some((root) => (path === root ? glob === "**" : isWithin(root, path) && matches(below(root, path))));
  return { text, base, glob, covers };
}
