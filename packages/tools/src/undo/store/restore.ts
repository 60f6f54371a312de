import { randomUUID } from "node:crypto";
import { chmod, lchown, lstat, mkdir, readdir, rename, rm, rmdir, symlink, unlink, writeFile } from "node:fs/promises";
import { messageOf } from "@cambium/protocol";
import { foldersOf, type GitPath } from "./git.ts";
import { onDisk, pathIn, type Store } from "./layout.ts";
import { type Differences, readBlobs, type Version } from "./objects.ts";

/**
 * Makes each path its `to` version, and says which of them it could not and why. Nothing is written through a link.
 * `since` is the time returned to: a folder that is older stays even when this leaves it empty.
 */
export async function restore(store: Store, changes: Differences, since: number): Promise<Map<GitPath, string>> {
  const failures = new Map<GitPath, string>();
  const attempt = async (path: GitPath, action: () => Promise<void>): Promise<void> => {
    try {
      await makeFolders(store, path);
      await action();
    } catch (error) {
      failures.set(path, messageOf(error).replace(/^E[A-Z]+: ([^,]+),.*/s, "$1"));
    }
  };

  // Removals come first, since a file may have to go where a folder now is, or the other way round.
  const writes: [GitPath, Version & { blob: string }][] = [];
  for (const [path, { to }] of changes) {
    if (to.kind === "absent") await attempt(path, () => remove(store, path, since));
    else if (to.blob !== undefined) writes.push([path, { ...to, blob: to.blob }]);
    else if (to.kind === "file") await attempt(path, () => setMode(onDisk(store, path), to.mode));
  }
  const blobs = writes.map(([, { blob }]) => blob);
  const waiting = writes.values();
  for await (const content of readBlobs(store, blobs)) {
    const [path, version] = waiting.next().value ?? [];
    if (path && version) await attempt(path, () => replace(store, path, version, content));
  }
  return failures;
}

async function makeFolders(store: Store, path: GitPath): Promise<void> {
  for (const folder of foldersOf(path)) {
    const stats = await lstat(onDisk(store, folder)).catch(() => undefined);
    if (!stats) await mkdir(onDisk(store, folder));
    else if (!stats.isDirectory()) throw new Error("a file or a link is where its folder was");
  }
}

async function remove(store: Store, path: GitPath, since: number): Promise<void> {
  const isOlder = async (each: GitPath): Promise<boolean> => {
    const { birthtimeMs } = await lstat(onDisk(store, each));
    return birthtimeMs > 0 && birthtimeMs < since;
  };
  // A file that is older than its path was moved there, perhaps with its folder, whose age then says nothing.
  const moved = await isOlder(path);
  await unlink(onDisk(store, path));
  for (const folder of foldersOf(path).reverse()) {
    if (folder === pathIn(store, store.project) || (!moved && (await isOlder(folder)))) return;
    try {
      await rmdir(onDisk(store, folder));
    } catch {
      return;
    }
  }
}

async function setMode(file: Buffer, mode: number): Promise<void> {
  if (!(await lstat(file)).isFile()) throw new Error("it is no longer a file");
  await chmod(file, mode);
}

async function replace(store: Store, path: GitPath, version: Version, content: Buffer): Promise<void> {
  const target = onDisk(store, path);
  const present = await lstat(target).catch(() => undefined);
  if (present?.isDirectory()) await removeHollowFolder(store, path);
  const draft = onDisk(store, `${path.slice(0, path.lastIndexOf("/") + 1)}.cambium-${randomUUID()}`);
  try {
    if (version.kind === "file") await writeFile(draft, content, { flag: "wx", mode: 0o600 });
    else await symlink(content, draft);
    // Only root may give a file away, and for anyone else it is already theirs.
    if (present) await lchown(draft, present.uid, present.gid).catch(() => {});
    if (version.kind === "file") await chmod(draft, version.mode);
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

async function removeHollowFolder(store: Store, folder: GitPath): Promise<void> {
  for (const name of await readdir(onDisk(store, folder), "latin1")) {
    const stats = await lstat(onDisk(store, `${folder}/${name}`));
    if (!stats.isDirectory()) throw new Error("a folder with other files is in its place");
    await removeHollowFolder(store, `${folder}/${name}`);
  }
  await rmdir(onDisk(store, folder));
}
