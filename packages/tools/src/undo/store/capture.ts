import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { hasCode } from "@cambium/protocol";
import { type Baseline, borrowBaseline, freshIndex, publishBaseline } from "./baseline.ts";
import { type GitPath, joinRecords, runGit } from "./git.ts";
import { inStore, type Store } from "./layout.ts";
import { changedFiles, evict, indexedFiles, inspector, newFiles, type Sighting, type Workbench } from "./scan.ts";
import { keepSnapshot, type Snapshot, snapshotOf, treeOf, usualMode } from "./snapshot.ts";
import { adoptExcludes, repositoryOf, trackedFiles } from "./tracked.ts";

export interface Limits {
  max_files: number;
  max_total_mb: number;
  max_file_mb: number;
}

export interface CaptureOptions {
  /** The session that the snapshot is kept for. */
  session: string;
  limits: Limits;
  /** Paths to take in even where the project is too large to look for them, or they are ignored. */
  include?: readonly GitPath[];
  signal: AbortSignal;
}

type Sightings = Map<GitPath, Sighting>;

const MB = 1024 * 1024;
const TOO_LARGE_FOR_MS = 3_600_000;
/** Git may compare times by the second, and the file system's clock lags a little. */
const TICK_MS = 1100;
/** From this many files on, one pack is much faster to write than an object for each. */
const PACK_FROM = 200;

/** Records the project's files as they are now. */
export async function capture(store: Store, options: CaptureOptions): Promise<Snapshot> {
  const index = freshIndex(store);
  const baseline = borrowBaseline(store, index);
  try {
    return await captureWith({ store, index, signal: options.signal }, baseline, options);
  } catch (error) {
    if (!baseline || !hasCode(error, "failed")) throw error;
    // A power cut can leave an index that is damaged, or names objects that never reached the disk.
    return await captureWith({ store, index: freshIndex(store), signal: options.signal }, undefined, options);
  }
}

async function captureWith(bench: Workbench, last: Baseline | undefined, options: CaptureOptions): Promise<Snapshot> {
  try {
    const next = await advance(bench, last, options);
    keepSnapshot(bench.store, next.snapshot, options.session);
    publishBaseline(bench.store, next);
    return next.snapshot;
  } catch (error) {
    rmSync(bench.index, { force: true });
    throw error;
  }
}

async function advance(bench: Workbench, last: Baseline | undefined, options: CaptureOptions): Promise<Baseline> {
  const { store, signal } = bench;
  const { limits, include = [] } = options;
  const startedAt = Date.now();
  const repository = repositoryOf(store);
  const restamped = !last || repository?.stamp !== last.repositoryStamp;
  if (repository && restamped) adoptExcludes(store, repository);

  const verdict = JSON.stringify(limits);
  const knownLarge = last?.tooLarge?.limits === verdict && startedAt - last.tooLarge.at < TOO_LARGE_FOR_MS;
  const [changed, found, forced] = await Promise.all([
    last ? changedFiles(bench) : [],
    knownLarge || isWholeHome(store) ? undefined : affordableNewFiles(bench, limits),
    last && !restamped ? last.forced : trackedFiles(store, "ignored", signal),
  ]);
  const tracked = !found && (restamped || !knownLarge) ? await unindexedTrackedFiles(bench) : [];
  const named = [...changed, ...tracked, ...include, ...(restamped ? forced : []), ...(found ? [] : skippedIn(last))];
  const seen = new Map([...(found ?? []), ...(await inspect(store, named))]);
  for (const [path, sighting] of await inspect(store, last?.watched ?? [])) {
    if (!seen.has(path) && sighting.kind === "file") seen.set(path, sighting);
  }

  const snapshot = await record(bench, last?.snapshot, { seen, changed, partial: !found }, limits);
  const wasWatched = new Set(last?.watched);
  const gone = forced.filter((path) => (seen.has(path) ? seen.get(path)?.kind !== "file" : wasWatched.has(path)));
  const recent = [...seen].filter(([, each]) => each.kind === "file" && each.stats.ctimeMs > startedAt - TICK_MS);
  return {
    snapshot,
    index: bench.index,
    repositoryStamp: repository?.stamp,
    forced,
    watched: [...gone, ...recent.map(([path]) => path)],
    ...(!found && { tooLarge: (knownLarge && last.tooLarge) || { at: startedAt, limits: verdict } }),
  };
}

function skippedIn(last: Baseline | undefined): GitPath[] {
  return last?.snapshot.skipped ?? [];
}

/** Whatever its size, a home holds keys and mail that nobody asked to have copied. */
function isWholeHome({ project, env }: Store): boolean {
  return project === (env.HOME ?? env.USERPROFILE) || project === dirname(project);
}

/** The limits are on untracked files, since a snapshot that falls back takes the tracked ones all the same. */
async function affordableNewFiles(bench: Workbench, limits: Limits): Promise<Sightings | undefined> {
  const exceeds = (paths: readonly GitPath[], seen: Sightings): boolean =>
    paths.length > limits.max_files ||
    paths.reduce((sum, path) => sum + storedSize(seen.get(path), limits), 0) > limits.max_total_mb * MB;

  let tracked: GitPath[] | undefined;
  let paths = await newFiles(bench, limits.max_files);
  if (!paths) {
    tracked = await trackedFiles(bench.store, "all", bench.signal);
    if (tracked.length > 0) paths = await newFiles(bench, limits.max_files + tracked.length);
    if (!paths) return undefined;
  }
  const seen = await inspect(bench.store, paths);
  if (!exceeds(paths, seen)) return seen;
  const exempt = new Set(tracked ?? (await trackedFiles(bench.store, "all", bench.signal)));
  const untracked = paths.filter((path) => !exempt.has(path));
  return exceeds(untracked, seen) ? undefined : seen;
}

function storedSize(sighting: Sighting | undefined, limits: Limits): number {
  return sighting?.kind === "file" && !isSkipped(sighting, limits) ? sighting.stats.size : 0;
}

function isSkipped(sighting: Sighting, { max_file_mb }: Limits): boolean {
  return sighting.kind === "unreadable" || (sighting.kind === "file" && sighting.stats.size > max_file_mb * MB);
}

async function unindexedTrackedFiles(bench: Workbench): Promise<GitPath[]> {
  const [tracked, indexed] = await Promise.all([trackedFiles(bench.store, "all", bench.signal), indexedFiles(bench)]);
  const known = new Set(indexed);
  return tracked.filter((path) => !known.has(path));
}

async function inspect(store: Store, paths: readonly GitPath[]): Promise<Sightings> {
  const look = inspector(store);
  const seen: Sightings = new Map();
  for (const path of paths) {
    // Synchronous calls are several times faster, and a pause now and then keeps the screen alive.
    if (seen.set(path, look(path)).size % 2000 === 0) await setImmediate();
  }
  return seen;
}

/** Brings the index and the details up to what was seen. */
async function record(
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
  if (updated.length > 0) {
    const packed = updated.length >= PACK_FROM ? ["-c", "core.bigFileThreshold=1"] : [];
    // In the index's own order, each entry is appended and none has to be moved.
    const input = joinRecords(updated.sort());
    const args = [...packed, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    await runGit(args, inStore(store, { index, signal, input }));
  }
  const tree =
    last && updated.length + evicted.length === 0
      ? treeOf(last.id)
      : (await runGit(["write-tree"], inStore(store, { index, signal }))).trim();
  return snapshotOf(tree, { modes: [...modes].sort(([a], [b]) => (a < b ? -1 : 1)), skipped: skipped.sort(), partial });
}
