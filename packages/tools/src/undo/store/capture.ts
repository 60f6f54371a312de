import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { hasCode } from "@cambium/protocol";
import { realPath } from "../../files/paths.ts";
import { type Baseline, borrowBaseline, freshIndex, publishBaseline } from "./baseline.ts";
import { commitSightings } from "./commit.ts";
import type { GitPath } from "./git.ts";
import type { Store } from "./layout.ts";
import { areTooMuch, type Limits } from "./limits.ts";
import { changedFiles, indexedFiles, inspector, newFiles, type Sightings, type Workbench } from "./scan.ts";
import { keepSnapshot, type Snapshot } from "./snapshot.ts";
import { adoptExcludes, repositoryOf, trackedFiles } from "./tracked.ts";

export interface CaptureOptions {
  /** The session that the snapshot is kept for. */
  session: string;
  limits: Limits;
  /** Paths to take in even where the project is too large to look for them, or they are ignored. */
  include: readonly GitPath[];
  /** All that Cambium can have changed since a snapshot. Other changes are left for the next one to find. */
  narrowed?: { since: Snapshot; paths: readonly GitPath[] } | undefined;
  signal: AbortSignal;
  /** Told how many files are about to be read. */
  onReading(files: number): void;
}

const TOO_LARGE_FOR_MS = 3_600_000;
/** Git may compare times by the second, and the file system's clock lags a little. */
const TICK_MS = 1100;

/** Records the project's files as they are now. */
export async function capture(store: Store, options: CaptureOptions): Promise<Snapshot> {
  const index = freshIndex(store);
  const baseline = borrowBaseline(store, index);
  const { narrowed, signal } = options;
  // Another session may have taken a snapshot since.
  const only = narrowed && narrowed.since.id === baseline?.snapshot.id ? { only: narrowed.paths } : {};
  try {
    return await captureWith({ store, index, signal, ...only }, baseline, options);
  } catch (error) {
    if (!baseline || !hasCode(error, "failed")) throw error;
    // A power cut can leave an index that is damaged, or names objects that never reached the disk.
    return await captureWith({ store, index: freshIndex(store), signal }, undefined, options);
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
  // A full scan finds skipped files again by itself.
  const skipped = found && !bench.only ? [] : (last?.snapshot.skipped ?? []);
  const named = [...changed, ...tracked, ...include, ...skipped, ...(restamped ? forced : [])];
  const seen = new Map([...(found ?? []), ...(await inspect(store, named))]);
  const { due = [], deferred = [] } = Object.groupBy(last?.watched ?? [], ([path]) =>
    bench.only && !bench.only.includes(path) ? "deferred" : "due",
  );
  const noted = new Map(due);
  const rechecked = await inspect(store, [...noted.keys()]);
  for (const [path, sighting] of rechecked) {
    if (!seen.has(path) && sighting.kind === "file" && sighting.stats.ctimeMs !== noted.get(path))
      seen.set(path, sighting);
  }

  options.onReading(seen.size);
  const snapshot = await commitSightings(bench, last?.snapshot, { seen, changed, partial: !found }, limits);
  return {
    snapshot,
    index: bench.index,
    repositoryStamp: repository?.stamp,
    forced,
    watched: [...deferred, ...toWatch(new Map([...rechecked, ...seen]), new Set(forced), startedAt)],
    ...(!found && { tooLarge: (knownLarge && last.tooLarge) || { at: startedAt, limits: verdict } }),
  };
}

function toWatch(seen: Sightings, forced: ReadonlySet<GitPath>, now: number): Baseline["watched"] {
  return [...seen].flatMap(([path, sighting]): Baseline["watched"] => {
    if (sighting.kind !== "file") return forced.has(path) ? [[path, null]] : [];
    return sighting.stats.ctimeMs > now - TICK_MS ? [[path, sighting.stats.ctimeMs]] : [];
  });
}

/** Whatever its size, a home holds keys and mail that nobody asked to have copied. */
function isWholeHome({ project, env }: Store): boolean {
  const home = env.HOME ?? env.USERPROFILE;
  return project === dirname(project) || (home !== undefined && project === realPath(home));
}

/** The limits are on untracked files, since a snapshot that falls back takes the tracked ones all the same. */
async function affordableNewFiles(bench: Workbench, limits: Limits): Promise<Sightings | undefined> {
  let tracked: GitPath[] | undefined;
  let paths = await newFiles(bench, limits.max_files);
  if (!paths) {
    tracked = await trackedFiles(bench.store, "all", bench.signal);
    if (tracked.length > 0) paths = await newFiles(bench, limits.max_files + tracked.length);
    if (!paths) return undefined;
  }
  const seen = await inspect(bench.store, paths);
  if (!areTooMuch([...seen.values()], limits)) return seen;
  const exempt = new Set(tracked ?? (await trackedFiles(bench.store, "all", bench.signal)));
  const untracked = [...seen].flatMap(([path, sighting]) => (exempt.has(path) ? [] : [sighting]));
  return areTooMuch(untracked, limits) ? undefined : seen;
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
