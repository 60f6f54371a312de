import { constants } from "node:fs";
import { copyFile, lstat, mkdir, readdir, readlink, symlink } from "node:fs/promises";
import { join } from "node:path";

export interface CopyLimits {
  bytes: number;
  /** Whether a file must stay out of the copy. */
  withholds(path: string): boolean;
  signal: AbortSignal;
}

/** Copies a checkout with what git ignores, since tests need their dependencies. Rejects past the limit. */
export async function copyCheckout(from: string, to: string, { bytes, withholds, signal }: CopyLimits): Promise<void> {
  let room = bytes;
  async function copyFolder(source: string, target: string): Promise<void> {
    await mkdir(target, { recursive: true });
    const entries = await readdir(source, { withFileTypes: true });
    for (const entry of entries) {
      signal.throwIfAborted();
      const [path, copy] = [join(source, entry.name), join(target, entry.name)];
      if (entry.name === ".git" || withholds(path)) continue;
      if (entry.isDirectory()) await copyFolder(path, copy);
      else if (entry.isSymbolicLink()) await symlink(await readlink(path), copy);
      else if (entry.isFile()) {
        room -= (await lstat(path)).size;
        if (room < 0) throw new Error("the checkout is larger than jobs.reviewer.copy_limit_mb");
        await copyFile(path, copy, constants.COPYFILE_FICLONE);
      }
    }
  }
  await copyFolder(from, to);
}
