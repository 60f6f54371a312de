import { type GitPath, joinRecords, runGit } from "./git.ts";
import { inStore } from "./layout.ts";
import { isSkipped, type Limits } from "./limits.ts";
import { evict, type Sightings, type Workbench } from "./scan.ts";
import { type Snapshot, snapshotOf, treeOf, usualMode } from "./snapshot.ts";

/** From this many files on, one pack is cheaper than an object for each. */
const PACK_FROM = 200;
/** Git compares each object with all others in the pack that it is writing. */
const PACK_UP_TO = 10_000;

/** Brings the index and the details up to what was seen. */
export async function commitSightings(
  bench: Workbench,
  last: Snapshot | undefined,
  { seen, changed, partial }: { seen: Sightings; changed: readonly GitPath[]; partial: boolean },
  limits: Limits,
): Promise<Snapshot> {
  const { store, index, signal } = bench;
  const indexed = new Set(changed);
  const modes = new Map(last?.modes);
  const [updated, evicted, skipped]: [GitPath[], GitPath[], GitPath[]] = [[], [], []];
  for (const [path, sighting] of seen) {
    modes.delete(path);
    if (isSkipped(sighting, limits)) skipped.push(path);
    if (isSkipped(sighting, limits) || sighting.kind === "other") {
      if (indexed.has(path)) evicted.push(path);
    } else if (sighting.kind === "file" || indexed.has(path)) {
      updated.push(path);
      const mode = sighting.kind === "file" && sighting.stats.isFile() ? sighting.stats.mode & 0o7777 : undefined;
      if (mode !== undefined && mode !== usualMode(store, (mode & 0o100) !== 0)) modes.set(path, mode);
    }
  }

  await evict(bench, evicted);
  // In the index's own order, each entry is appended and none has to be moved.
  updated.sort();
  for (let at = 0; at < updated.length; at += PACK_UP_TO) {
    const batch = updated.slice(at, at + PACK_UP_TO);
    const packed = batch.length >= PACK_FROM ? ["-c", "core.bigFileThreshold=1"] : [];
    const args = [...packed, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    await runGit(args, inStore(store, { index, signal, input: joinRecords(batch) }));
  }
  const tree =
    last && updated.length + evicted.length === 0
      ? treeOf(last.id)
      : (await runGit(["write-tree"], inStore(store, { index, signal }))).trim();
  return snapshotOf(tree, { modes: [...modes].sort(([a], [b]) => (a < b ? -1 : 1)), skipped: skipped.sort(), partial });
}
