import { copyFile, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { foldersOf, type GitPath, joinRecords, runGit, splitRecords } from "./git.ts";
import { inStore, onDisk, pathIn, type Store } from "./layout.ts";
import { filesNamed, readBlobs } from "./objects.ts";
import type { Snapshot } from "./snapshot.ts";

/**
 * Which of these paths the rules of that time ignored. Such a file may have existed though the snapshot lacks it:
 * a turn that empties `.gitignore` has not created `.env`.
 */
export async function ignoredAt(store: Store, snapshot: Snapshot, paths: readonly GitPath[]): Promise<Set<GitPath>> {
  if (paths.length === 0) return new Set();
  const scratch = { workTree: await mkdtemp(join(store.dir, "indexes", "rules-")) };
  const place = async (path: GitPath): Promise<Buffer> => {
    await mkdir(onDisk(scratch, foldersOf(path).at(-1) ?? ""), { recursive: true });
    return onDisk(scratch, path);
  };
  try {
    // No snapshot holds the rules above the project, so today's stand in for them.
    for (const folder of store.project === store.workTree ? [] : foldersOf(`/${pathIn(store, store.project)}`)) {
      const rules = `${folder}/.gitignore`;
      await copyFile(onDisk(store, rules), await place(rules)).catch(() => {});
    }
    const files = await filesNamed(store, snapshot, ".gitignore");
    const blobs = files.map(([, blob]) => blob);
    const contents = await Array.fromAsync(readBlobs(store, blobs));
    for (const [at, [path]] of files.entries()) await writeFile(await place(path), contents[at] ?? "");

    const run = { cwd: scratch.workTree, input: joinRecords(paths.map((path) => `./${path}`)), accept: 1 };
    const output = await runGit(["check-ignore", "--no-index", "-z", "--stdin"], inStore(store, run));
    return new Set(splitRecords(output).map((path) => path.slice("./".length)));
  } finally {
    await rm(scratch.workTree, { recursive: true, force: true });
  }
}
