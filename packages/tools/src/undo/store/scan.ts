import { accessSync, constants, lstatSync, type Stats } from "node:fs";
import { foldersOf, type GitPath, joinRecords, runGit, splitRecords, streamGit, toText } from "./git.ts";
import { inStore, onDisk, pathIn, projectOnly, type Store } from "./layout.ts";

/** A store with an index that no other snapshot is using. */
export interface Workbench {
  store: Store;
  index: string;
  signal: AbortSignal;
  /** Narrows the search for changed and new files to these paths. */
  only?: readonly GitPath[];
}

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const LONGEST_SCAN_MS = 10_000;

/** Indexed files whose metadata changed. Unlike `git status`, this also sees a `chmod 600`. */
export async function changedFiles(bench: Workbench): Promise<GitPath[]> {
  const { store, index, signal } = bench;
  // Threads that match every entry against a few paths cost more than they save.
  const threads = bench.only ? ["-c", "core.preloadIndex=false"] : [];
  const args = [...threads, "diff-files", "--name-only", "-z", ...pathspec(bench)];
  return splitRecords(await runGit(args, inStore(store, { index, signal })));
}

function pathspec({ store, only }: Workbench): string[] {
  return only ? ["--", ...only.map((path) => `:(literal)${toText(path)}`)] : projectOnly(store);
}

export async function indexedFiles({ store, index, signal }: Workbench): Promise<GitPath[]> {
  return splitRecords(await runGit(["ls-files", "-z"], inStore(store, { index, signal })));
}

/** Files that are neither indexed nor ignored, or `undefined` when they are too many or too slow to list. */
export async function newFiles(bench: Workbench, most: number): Promise<GitPath[] | undefined> {
  const signal = AbortSignal.any([bench.signal, AbortSignal.timeout(LONGEST_SCAN_MS)]);
  const markers: GitPath[] = [];
  try {
    for (;;) {
      const found = await listOthers({ ...bench, signal }, most);
      const nested = found?.filter((path) => path.endsWith("/")).map((folder) => `${folder}.cambium-marker`) ?? [];
      const unmarked = nested.filter((marker) => !markers.includes(marker));
      if (unmarked.length === 0) return found?.filter((path) => !path.endsWith("/"));
      // Git stops at a nested repository unless the index already has something inside it.
      markers.push(...unmarked);
      await editIndex(bench, unmarked, `100644 ${EMPTY_BLOB}`);
    }
  } catch (error) {
    if (signal.aborted && !bench.signal.aborted) return undefined;
    throw error;
  } finally {
    await evict(bench, markers);
  }
}

async function listOthers(bench: Workbench, most: number): Promise<GitPath[] | undefined> {
  const { store, index, signal } = bench;
  const ownData = pathIn(store, store.dataDir);
  const excludes = ownData ? [`--exclude=/${toText(ownData).replace(/[\\*?[ ]/g, "\\$&")}/`] : [];
  const args = ["ls-files", "-z", "--others", "--exclude-standard", ...excludes, ...pathspec(bench)];
  const paths: GitPath[] = [];
  let rest = "";
  for await (const chunk of streamGit(args, inStore(store, { index, signal }))) {
    const records = (rest + chunk.toString("latin1")).split("\0");
    rest = records.pop() ?? "";
    if (paths.push(...records) > most) return undefined;
  }
  return paths;
}

export async function evict(bench: Workbench, paths: readonly GitPath[]): Promise<void> {
  if (paths.length > 0) await editIndex(bench, paths, `0 ${EMPTY_BLOB}`);
}

async function editIndex({ store, index, signal }: Workbench, paths: readonly GitPath[], entry: string): Promise<void> {
  const input = joinRecords(paths.map((path) => `${entry}\t${path}`));
  await runGit(["update-index", "-z", "--index-info"], inStore(store, { index, signal, input }));
}

export type Sighting =
  | { kind: "file"; stats: Stats }
  | { kind: "missing" }
  | { kind: "unreadable" }
  /** A folder, a device, or a path that leads through a link or a file. */
  | { kind: "other" };

export type Sightings = Map<GitPath, Sighting>;

/** Looks at paths as git will, so that none of them can make it give up. */
export function inspector(store: Store): (path: GitPath) => Sighting {
  const passable = new Map<GitPath, boolean>();
  const look = (path: GitPath): Stats | undefined => lstatSync(onDisk(store, path), { throwIfNoEntry: false });
  return (path) => {
    try {
      for (const folder of foldersOf(path)) {
        if (!passable.has(folder)) passable.set(folder, look(folder)?.isDirectory() ?? true);
        if (!passable.get(folder)) return { kind: "other" };
      }
      const stats = look(path);
      if (!stats) return { kind: "missing" };
      if (stats.isFile()) accessSync(onDisk(store, path), constants.R_OK);
      return stats.isFile() || stats.isSymbolicLink() ? { kind: "file", stats } : { kind: "other" };
    } catch {
      return { kind: "unreadable" };
    }
  };
}
