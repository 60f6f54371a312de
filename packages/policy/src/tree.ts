import { type Dirent, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "@cambium/protocol";
import type { PathPattern } from "./paths.ts";

const SKIPPED = new Set([".git", "node_modules", ".venv", "venv", "site-packages", "target", "vendor", "__pycache__"]);

/** Keeps a look through a huge tree to some tens of milliseconds. */
const MAX_DIRECTORIES = 2_000;

/** The entries below a directory that pass a test, nearest first. It follows no link and skips installed packages. */
export function* findBelow(
  root: string,
  test: (path: string, entry: Dirent) => boolean,
  maxDirectories = MAX_DIRECTORIES,
): Generator<string> {
  const queue = [root];
  for (const directory of queue) {
    for (const entry of entriesIn(directory)) {
      const path = join(directory, entry.name);
      if (test(path, entry)) yield path;
      else if (entry.isDirectory() && !SKIPPED.has(entry.name) && queue.length < maxDirectories) queue.push(path);
    }
  }
}

export function entriesIn(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** What exists of a pattern below a directory. */
export function* matchesBelow(root: string, { base, glob, covers }: PathPattern): Generator<string> {
  if (glob === undefined || glob === "**") {
    if (isWithin(root, base) && existsSync(base)) yield base;
  } else if (isWithin(root, base) || isWithin(base, root)) {
    yield* findBelow(isWithin(root, base) ? base : root, covers);
  }
}

/** The first of the patterns of which something lies below a path. */
export function heldBy({ real }: { real: string }, patterns: readonly PathPattern[]): PathPattern | undefined {
  return patterns.find((pattern) => !matchesBelow(real, pattern).next().done);
}
