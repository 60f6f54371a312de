import { randomBytes } from "node:crypto";
import type { Stats } from "node:fs";
import { type FileHandle, mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { errnoOf } from "@cambium/protocol";
import { realPath, requireRegular, statIfPresent } from "./paths.ts";

/** A directory that cannot be written, an owner that cannot be given, a file that is a mount point. */
const NOT_REPLACEABLE = ["EACCES", "EPERM", "EBUSY", "EXDEV", "EINVAL"];

/**
 * Puts bytes at an absolute path, through any symbolic link, so that readers see the old content or the new.
 * The file keeps its owner and, unless `mode` is given, its permissions. One that a rename would part from its other
 * hard links, or that cannot be replaced, is written in place. It checks no bounds and saves nothing for undo.
 */
export async function writeBytes(path: string, bytes: Uint8Array, mode?: number | null): Promise<void> {
  const file = realPath(path);
  const existing = await statIfPresent(file);
  if (!existing) {
    await mkdir(dirname(file), { recursive: true });
    return replace(file, bytes, mode ?? undefined);
  }
  requireRegular(existing, path);
  if (existing.nlink === 1) {
    try {
      return await replace(file, bytes, mode ?? existing.mode & 0o7777, existing);
    } catch (error) {
      if (!NOT_REPLACEABLE.includes(errnoOf(error))) throw error;
    }
  }
  await overwrite(file, bytes, existing, mode ?? undefined);
}

async function replace(file: string, bytes: Uint8Array, mode: number | undefined, owner?: Stats): Promise<void> {
  const temporary = join(dirname(file), `.cambium-${randomBytes(6).toString("hex")}.tmp`);
  const handle = await open(temporary, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    try {
      await handle.writeFile(bytes);
      const made = await handle.stat();
      if (owner && (made.uid !== owner.uid || made.gid !== owner.gid)) await handle.chown(owner.uid, owner.gid);
      // After the owner, because changing that clears the set-id bits.
      if (mode !== undefined) await handle.chmod(mode);
      await handle.datasync();
    } finally {
      await handle.close();
    }
    await rename(temporary, file);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

async function overwrite(file: string, bytes: Uint8Array, existing: Stats, mode: number | undefined): Promise<void> {
  await using handle = await open(file, "r+");
  // The part that needs new space goes first, so that a full disk leaves the old content whole.
  try {
    await writeRange(handle, bytes, existing.size, bytes.length);
  } catch (error) {
    await handle.truncate(existing.size);
    throw error;
  }
  await writeRange(handle, bytes, 0, Math.min(existing.size, bytes.length));
  await handle.truncate(bytes.length);
  if (mode !== undefined && mode !== (existing.mode & 0o7777)) await handle.chmod(mode);
  await handle.datasync();
}

async function writeRange(handle: FileHandle, bytes: Uint8Array, start: number, end: number): Promise<void> {
  for (let at = start; at < end; ) at += (await handle.write(bytes, at, end - at, at)).bytesWritten;
}
