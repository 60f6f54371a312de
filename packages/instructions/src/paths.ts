import { type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin } from "@cambium/protocol";

/** What a path leads to. A name that is too long, or a link that loops, leads to nothing. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The root of the repository that holds a folder, or else the folder. */
export function repositoryRoot(folder: string): string {
  for (let above = folder; ; above = dirname(above)) {
    if (statOf(join(above, ".git"))) return above;
    if (dirname(above) === above) return folder;
  }
}

/** `top`, then each folder on the way down to `bottom`. */
export function foldersDown(top: string, bottom: string): string[] {
  if (!isWithin(top, bottom)) return [];
  return top === bottom ? [top] : [...foldersDown(top, dirname(bottom)), bottom];
}
