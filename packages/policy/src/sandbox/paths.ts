import { lstatSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { isWithin } from "@cambium/protocol";

export function insideAny(path: string, directories: readonly string[]): boolean {
  return directories.some((directory) => isWithin(directory, path));
}

/** What is at a path, without following a link there; `undefined` also when it is out of reach. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The directories strictly between the two, outermost first. */
export function between(ancestor: string, path: string): string[] {
  const parent = dirname(path);
  return parent === ancestor || parent === path ? [] : [...between(ancestor, parent), parent];
}
