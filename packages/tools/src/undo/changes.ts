import { CambiumError, type SessionContext } from "@cambium/protocol";
import { runGit, splitRecords, toText } from "./store/git.ts";
import { findStore, inStore, onDisk, type StoreHome } from "./store/layout.ts";
import { treeOf } from "./store/snapshot.ts";
import { factsOf, readTimeline } from "./timeline.ts";

/** What a session changed, as a patch for each turn. What others changed between its turns is left out. */
export async function changesOf(
  session: SessionContext,
  home: StoreHome,
  withholds: (path: string) => boolean,
): Promise<string> {
  const snapshots = factsOf(await readTimeline(session), "snapshot").map(({ data }) => data);
  const patches: string[] = [];
  for (const [at, before] of snapshots.entries()) {
    if (before.edge !== "before") continue;
    const [after, store] = [snapshots[at + 1]?.id, findStore(home, before.project)];
    if (!before.id || !after || !store) throw new CambiumError("failed", "A snapshot of the files is missing.");
    const diff = (...args: string[]): Promise<string> =>
      runGit(["diff-tree", "-r", treeOf(before.id ?? ""), treeOf(after), ...args], inStore(store));
    const hidden = splitRecords(await diff("--name-only", "-z"))
      .filter((path) => withholds(onDisk(store, path).toString()))
      .map(toText);
    patches.push(toText(await diff("-p", "--", ".", ...hidden.map((path) => `:(exclude,literal)${path}`))));
    patches.push(...hidden.map((path) => `${path} changed too, but is protected and not shown.\n`));
  }
  return patches.join("");
}
