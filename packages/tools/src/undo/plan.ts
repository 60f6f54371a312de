import { CambiumError } from "@cambium/protocol";
import type { Taken } from "./recorder.ts";
import { foldersOf, type GitPath } from "./store/git.ts";
import { ignoredAt } from "./store/ignored.ts";
import { compare, type Differences, type Version } from "./store/objects.ts";
import { inspector, type Sighting } from "./store/scan.ts";
import { readSnapshot, type Snapshot } from "./store/snapshot.ts";
import type { Recorded } from "./timeline.ts";

/** What returning the files to an earlier time takes. */
export interface Plan {
  now: Taken;
  changes: Differences;
  /** The snapshots that the changes come from, each with its paths. */
  sources: Map<Snapshot, GitPath[]>;
  /** Changed by Cambium and then by someone else, and so left alone. */
  kept: GitPath[];
  /** Changed only by someone else, and so left alone. */
  theirs: GitPath[];
  /** Left alone because no snapshot says what they were, or holds what they are. */
  uncovered: GitPath[];
  /** Every path whose change a snapshot saw. */
  reached: Set<GitPath>;
  /** Cambium stopped in mid-turn, so what anyone changed after that counts as the turn's. */
  interrupted: boolean;
  partial: boolean;
}

/** The time between two snapshots. */
interface Stretch {
  from: Snapshot;
  to: Snapshot;
  /** When `from` was recorded. */
  began: number;
  ours: boolean;
  closed: boolean;
  created: Set<GitPath>;
}

/** Where a path goes back to. */
interface Origin {
  source: Snapshot;
  ours: boolean;
  /** Someone else changed it after that. */
  contested: boolean;
  /** Whether its absence from the source means that it did not exist. */
  known: boolean;
}

type Look = (path: GitPath) => Sighting;

/** `marks` are the snapshots recorded since the time to return to, oldest first. */
export async function planRewind(now: Taken, marks: readonly Recorded<"snapshot">[], force: boolean): Promise<Plan> {
  const { store, snapshot } = now;
  const stretches = stretchesOf(now, marks);
  const differences = await compare(
    store,
    stretches.map(({ from, to }) => [from, to]),
  );
  const look = inspector(store);
  const origins = originsOf(
    stretches.map((stretch, at) => [stretch, differences[at] ?? new Map()]),
    look,
    force,
  );
  const plan: Plan = {
    now,
    changes: new Map(),
    sources: new Map(),
    kept: [],
    theirs: [],
    uncovered: [],
    reached: new Set(origins.keys()),
    interrupted: stretches.some(({ ours, closed }) => ours && !closed),
    partial: stretches.some(({ from, to }) => from.partial || to.partial),
  };

  const bySource = [...Map.groupBy(origins, ([, { source }]) => source)];
  const ways = await compare(
    store,
    bySource.map(([source]) => [snapshot, source]),
  );
  for (const [at, [source, group]] of bySource.entries()) {
    const way: Differences = ways[at] ?? new Map();
    const differing = group.filter(([path]) => way.has(path));
    const removals = differing.map(([path]) => path).filter((path) => way.get(path)?.to.kind === "absent");
    // In a partial snapshot, what is known to be new is so whatever the ignore rules say.
    const ignored = await ignoredAt(store, source, source.partial ? [] : removals);
    const restored: GitPath[] = [];
    for (const [path, { ours, contested, known }] of differing) {
      const change = way.get(path);
      // What a fuller snapshot merely brought into view is nobody's change.
      if (!change || (!ours && !known)) continue;
      const mayHaveExisted = change.to.kind === "absent" && (!known || ignored.has(path));
      const unsaved = change.from.kind === "absent" && ["file", "unreadable"].includes(look(path).kind);
      if (!force && !ours) plan.theirs.push(path);
      else if (mayHaveExisted || unsaved) plan.uncovered.push(path);
      else if (!force && contested) plan.kept.push(path);
      else {
        plan.changes.set(path, change);
        restored.push(path);
      }
    }
    plan.sources.set(source, restored);
  }
  const stillLarge = new Set(snapshot.skipped);
  const lost = stretches.flatMap(({ from }) => from.skipped).filter((path) => !stillLarge.has(path));
  plan.uncovered = [...new Set([...plan.uncovered, ...lost])].filter((path) => !plan.changes.has(path));
  return plan;
}

/** Whether snapshots account for all the time since the first mark, and none shows anyone else changing the path. */
export async function onlyOursChanged(
  now: Taken,
  marks: readonly Recorded<"snapshot">[],
  path: GitPath,
): Promise<boolean> {
  const stretches = stretchesOf(now, marks);
  if (stretches.length < marks.length || stretches.some(({ ours, closed }) => ours && !closed)) return false;
  const theirs = await compare(
    now.store,
    stretches.filter(({ ours }) => !ours).map(({ from, to }) => [from, to]),
  );
  return !theirs.some((differences) => differences.has(path));
}

function stretchesOf({ store, snapshot: now }: Taken, marks: readonly Recorded<"snapshot">[]): Stretch[] {
  const taken = marks.flatMap(({ at, data: { id, ...mark } }) => {
    if (id === null) return [];
    const snapshot = readSnapshot(store, id);
    if (snapshot) return [{ ...mark, snapshot, began: at }];
    throw new CambiumError("not_found", "the snapshots of that time have been cleaned up (see undo.keep_days)");
  });
  return taken.map(({ edge, snapshot, began }, at) => ({
    began,
    from: snapshot,
    to: taken[at + 1]?.snapshot ?? now,
    ours: edge === "before",
    closed: taken[at + 1]?.edge === "after",
    created: new Set(taken[at + 1]?.created),
  }));
}

/**
 * A path goes back to how it was before Cambium first changed it, which keeps what the user did to it until then.
 * With `force` it goes back to before anyone did.
 */
function originsOf(stretches: readonly [Stretch, Differences][], look: Look, force: boolean): Map<GitPath, Origin> {
  const origins = new Map<GitPath, Origin>();
  for (const [stretch, differences] of stretches) {
    const { from, ours } = stretch;
    const isNew = newnessIn(stretch, differences, look);
    for (const [path, difference] of differences) {
      const earlier = origins.get(path);
      if (!earlier || (!earlier.ours && ((ours && !force) || !earlier.known))) {
        const known = difference.from.kind !== "absent" || isNew(path, difference.to);
        origins.set(path, { source: from, ours, contested: false, known });
      } else if (!ours) earlier.contested = true;
    }
  }
  return origins;
}

/** Tells a file that was made during a stretch from one that only came into view, of which there is no other copy. */
function newnessIn(
  { from, created, began }: Stretch,
  differences: Differences,
  look: Look,
): (path: GitPath, version: Version) => boolean {
  const skipped = new Set(from.skipped);
  const displaced = new Set(differences.values().map((difference) => blobOf(difference.from)));
  return (path, version) => {
    if (skipped.has(path) || (predates(look(path), began) && !displaced.has(blobOf(version)))) return false;
    // Where one of its folders was a file, the path cannot have existed.
    const wasBlocked = foldersOf(path).some((folder) => differences.get(folder)?.to.kind === "absent");
    return !from.partial || created.has(path) || wasBlocked;
  };
}

function blobOf(version: Version): string | undefined {
  return version.kind === "absent" ? undefined : version.blob;
}

/** Whether a file was made before then, and has not been written since. */
function predates(sighting: Sighting, time: number): boolean {
  if (sighting.kind !== "file") return false;
  const { birthtimeMs, mtimeMs } = sighting.stats;
  // The file system's clock lags a little, and some count only whole seconds.
  const lag = birthtimeMs % 1000 === 0 ? 2000 : 50;
  return birthtimeMs > 0 && Math.max(birthtimeMs, mtimeMs) < time - lag;
}
