import { existsSync } from "node:fs";
import { join } from "node:path";
import type { GitPath } from "./git.ts";
import { digest, readJson, type Store, writeWhole } from "./layout.ts";

/** What a git tree cannot say. */
export interface Details {
  /** The permissions that differ from what the umask gives. */
  modes: [GitPath, number][];
  /** Files that were too large or could not be read. */
  skipped: GitPath[];
  /** Only tracked and touched files were looked at, so a file that is not in the tree may still have existed. */
  partial: boolean;
}

export interface Snapshot extends Details {
  /** The tree, a dash, and a digest of the details. */
  id: string;
}

export function snapshotOf(tree: string, details: Details): Snapshot {
  return { ...details, id: `${tree}-${digest(JSON.stringify(details))}` };
}

export function treeOf(id: string): string {
  return id.slice(0, id.indexOf("-"));
}

export function usualMode({ umask }: Store, executable: boolean): number {
  return (executable ? 0o777 : 0o666) & ~umask;
}

export function refsOf(storeDir: string, session: string): string {
  return join(storeDir, "refs", "kept", digest(session));
}

/** A ref for each session that took it keeps a snapshot, and the ref's age is the snapshot's. */
export function keepSnapshot(store: Store, snapshot: Snapshot, session: string): void {
  writeWhole(join(refsOf(store.dir, session), snapshot.id), `${treeOf(snapshot.id)}\n`);
  const details = join(store.dir, "details", snapshot.id);
  if (!existsSync(details)) writeWhole(details, JSON.stringify(snapshot));
}

/** `undefined` once it has been cleaned up. */
export function readSnapshot(store: Store, id: string): Snapshot | undefined {
  return readJson<Snapshot>(join(store.dir, "details", id));
}
