import { randomUUID } from "node:crypto";
import { copyFileSync, linkSync, rmSync, statSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import type { GitPath } from "./git.ts";
import { readJson, type Store, writeWhole } from "./layout.ts";
import type { Snapshot } from "./snapshot.ts";

/** The latest snapshot, with what makes the next one cheap. It is a cache: without it, every file is read again. */
export interface Baseline {
  snapshot: Snapshot;
  /** The name of the git index that holds exactly the snapshot's tree. */
  index: string;
  repositoryStamp: string | undefined;
  /** Files that the user's repository tracks although an ignore rule matches them. */
  forced: GitPath[];
  /** Where git would miss a change: files changed within its clock's tick, with the time, and missing forced files. */
  watched: [GitPath, number | null][];
  /** When the project was found too large, and by which limits. */
  tooLarge?: { at: number; limits: string };
}

export function baselineFile(storeDir: string): string {
  return join(storeDir, "baseline.json");
}

export function freshIndex(store: Store): string {
  return join(store.dir, "indexes", randomUUID());
}

/**
 * Gives a snapshot its own copy of the latest index. So processes that share a project need no lock, and one that
 * dies leaves none behind. Git replaces an index by renaming, which makes a hard link as good as a copy.
 */
export function borrowBaseline(store: Store, index: string, tries = 3): Baseline | undefined {
  const baseline = readJson<Baseline>(baselineFile(store.dir));
  if (!baseline) return undefined;
  const shared = join(store.dir, "indexes", baseline.index);
  try {
    linkOrCopy(shared, index);
    return baseline;
  } catch {
    // Another process has just replaced it.
    rmSync(index, { force: true });
    return tries > 1 ? borrowBaseline(store, index, tries - 1) : undefined;
  }
}

function linkOrCopy(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    // Git distrusts entries that are as new as the index, so the copy must not look newer.
    const { atime, mtime } = statSync(from);
    copyFileSync(from, to);
    utimesSync(to, atime, mtime);
  }
}

export function publishBaseline(store: Store, baseline: Baseline): void {
  const replaced = readJson<Baseline>(baselineFile(store.dir));
  writeWhole(baselineFile(store.dir), JSON.stringify({ ...baseline, index: basename(baseline.index) }));
  if (replaced) rmSync(join(store.dir, "indexes", replaced.index), { force: true });
}
