import { CambiumError } from "@cambium/protocol";
import type { Taken } from "./recorder.ts";
import { foldersOf, type GitPath } from "./store/git.ts";
import { ignoredAt } from "./store/ignored.ts";
import { compare, type Differences } from "./store/objects.ts";
import { inspector } from "./store/scan.ts";
import { readSnapshot, type Snapshot } from "./store/snapshot.ts";
import type { Facts } from "./timeline.ts";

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
  /** Cambium stopped in mid-turn, so what anyone changed after that counts as the turn's. */
  interrupted: boolean;
  partial: boolean;
}

/** The time between two snapshots. */
interface Stretch {
  from: Snapshot;
  to: Snapshot;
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

/** `marks` are the snapshots recorded since the time to return to, oldest first. */
export async function planRewind(now: Taken, marks: readonly Facts["snapshot"][], force: boolean): Promise<Plan> {
  const { store, snapshot } = now;
  const stretches = stretchesOf(now, marks);
  const differences = await compare(
    store,
    stretches.map(({ from, to }) => [from, to]),
  );
  const origins = originsOf(stretches, differences, force);
  const plan: Plan = {
    now,
    changes: new Map(),
    sources: new Map(),
    kept: [],
    theirs: [],
    uncovered: [],
    interrupted: stretches.some(({ ours, closed }) => ours && !closed),
    partial: stretches.some(({ from, to }) => from.partial || to.partial),
  };

  const look = inspector(store);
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
      if (!change) continue;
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

function stretchesOf({ store, snapshot: now }: Taken, marks: readonly Facts["snapshot"][]): Stretch[] {
  const taken = marks.flatMap(({ id, ...mark }) => {
    if (id === null) return [];
    const snapshot = readSnapshot(store, id);
    if (snapshot) return [{ ...mark, snapshot }];
    throw new CambiumError("not_found", "the snapshots of that time have been cleaned up (see undo.keep_days)");
  });
  return taken.map(({ edge, snapshot }, at) => ({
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
function originsOf(
  stretches: readonly Stretch[],
  changes: readonly Differences[],
  force: boolean,
): Map<GitPath, Origin> {
  const origins = new Map<GitPath, Origin>();
  for (const [at, { from, ours, created }] of stretches.entries()) {
    const skipped = new Set(from.skipped);
    for (const [path, difference] of changes[at] ?? []) {
      const unseen = skipped.has(path) || (from.partial && !created.has(path) && !wasOccupied(path, changes[at]));
      const known = difference.from.kind !== "absent" || !unseen;
      const earlier = origins.get(path);
      if (!earlier || (!earlier.ours && ((ours && !force) || !earlier.known))) {
        origins.set(path, { source: from, ours, contested: false, known });
      } else if (!ours) earlier.contested = true;
    }
  }
  return origins;
}

/** Whether a file stood where one of the path's folders now is, which proves that the path did not exist. */
function wasOccupied(path: GitPath, differences: Differences | undefined): boolean {
  return foldersOf(path).some((folder) => differences?.get(folder)?.to.kind === "absent");
}
