import { readlinkSync, realpathSync, type Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { type CallScope, errnoOf, resolvePath } from "@cambium/protocol";
import { failure } from "./failure.ts";

/** Where a call's paths start, and whether they are the host's. */
export type Standpoint = Pick<CallScope, "cwd" | "view">;

export function hostPath({ cwd, view }: Standpoint, path: string, access?: "read" | "write"): string {
  return view?.resolve(path, access) ?? resolvePath(cwd, path);
}

/** Where an absolute path leads, also when its end does not exist yet or is a link to something that does not. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes(errnoOf(error)) || dirname(path) === path) throw error;
  }
  const parent = realPath(dirname(path));
  const joined = join(parent, basename(path));
  const target = linkTarget(joined);
  return target === undefined ? joined : followDangling(parent, target);
}

// `resolve` would drop "link/.." as text, where the kernel follows the link first.
function followDangling(parent: string, target: string): string {
  return realPath(isAbsolute(target) ? target : parent + sep + target);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

export async function statIfPresent(path: string): Promise<Stats | undefined> {
  try {
    return await stat(path);
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Opening a FIFO or a device can block for ever, or never reach an end. */
export function requireRegular(stats: Stats, path: string): void {
  if (stats.isFile()) return;
  const kind = stats.isDirectory()
    ? "directory"
    : stats.isFIFO()
      ? "named pipe"
      : stats.isSocket()
        ? "socket"
        : "device";
  throw failure(`${path} is a ${kind}, not a regular file.`);
}

export function contains(root: string, path: string): boolean {
  const inside = relative(root, path);
  return inside !== ".." && !inside.startsWith(`..${sep}`) && !isAbsolute(inside);
}

/** Relative inside `root`, absolute outside it, so that the result can be given back to any tool. */
export function shownPath(root: string, path: string, view?: Standpoint["view"]): string {
  if (!contains(root, path)) return view?.show(path) ?? resolve(path);
  const shown = relative(root, path).replaceAll(sep, "/") || ".";
  return /^~($|\/)/.test(shown) ? `./${shown}` : shown;
}
