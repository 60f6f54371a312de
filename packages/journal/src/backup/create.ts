import * as fs from "node:fs";
import { dirname, join, posix } from "node:path";
import { CambiumError, errnoOf, messageOf } from "@cambium/protocol";
import { digestOf, type Item, MANIFEST, type Manifest } from "./manifest.ts";
import { type Snapshots, takeSnapshots } from "./snapshot.ts";

export const SIDE_FILES = ["-wal", "-shm", "-journal"];
const SQLITE_HEADER = "SQLite format 3\0";

/** One folder to back up. */
export interface Part {
  folder: string;
  /** Given a path within the folder. */
  leaveOut?(path: string): boolean;
}

export interface BackupOrder {
  parts: Readonly<Record<string, Part>>;
  /** The databases that must agree with one another. Any other is copied as it is when its turn comes. */
  databases: readonly string[];
  /** A folder that does not exist yet, or is empty. */
  to: string;
}

export interface Backup {
  manifest: Manifest;
  /** Files that were gone by the time that they were to be copied. */
  missed: string[];
}

/** Copies folders that are in use. The backup has its name only once it is whole and on disk. */
export async function createBackup({ parts, databases, to }: BackupOrder): Promise<Backup> {
  if (fs.existsSync(to) && !(fs.statSync(to).isDirectory() && fs.readdirSync(to).length === 0))
    throw new CambiumError("config", `${to} exists already. Name a new folder for the backup.`);
  const manifest: Manifest = { format: 1, createdAt: new Date().toISOString(), parts: {} };
  const missed: string[] = [];
  let draft: string | undefined;
  try {
    fs.mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    draft = fs.mkdtempSync(`${to}.partial-`);
    using snapshots = takeSnapshots(databases);
    for (const [name, part] of Object.entries(parts)) {
      if (!fs.existsSync(part.folder)) continue;
      const items: Item[] = [];
      manifest.parts[name] = items;
      await copyFolder({ part, into: join(draft, name), databases, snapshots, items, missed }, ".");
    }
    fs.writeFileSync(join(draft, MANIFEST), JSON.stringify(manifest, null, 1), { mode: 0o600, flush: true });
    flush(draft);
    fs.renameSync(draft, to);
    flush(dirname(to));
    return { manifest, missed };
  } catch (error) {
    if (draft) fs.rmSync(draft, { recursive: true, force: true });
    if (error instanceof CambiumError) throw error;
    throw new CambiumError(
      "failed",
      `No backup was made (${messageOf(error)}). Check the path, its owner and the disk.`,
    );
  }
}

interface Copying extends Pick<BackupOrder, "databases">, Pick<Backup, "missed"> {
  part: Part;
  into: string;
  snapshots: Snapshots;
  items: Item[];
}

async function copyFolder(job: Copying, folder: string): Promise<void> {
  const { part, into, items } = job;
  const sideFiles = new Set<string>();
  fs.mkdirSync(join(into, folder), { mode: 0o700 });
  // In this order a database comes before its side files.
  for (const name of fs.readdirSync(join(part.folder, folder)).sort()) {
    const path = posix.join(folder, name);
    if (sideFiles.has(name) || part.leaveOut?.(path)) continue;
    const [from, to] = [join(part.folder, path), join(into, path)];
    try {
      const stats = fs.lstatSync(from);
      const mode = stats.mode & 0o777;
      if (stats.isDirectory()) {
        items.push({ type: "folder", path, mode });
        await copyFolder(job, path);
      } else if (stats.isSymbolicLink() && !job.databases.includes(from)) {
        items.push({ type: "link", path, target: fs.readlinkSync(from) });
      } else if (stats.isFile() || stats.isSymbolicLink()) {
        const schema = await copyFile(job, from, to);
        if (schema !== undefined) for (const suffix of SIDE_FILES) sideFiles.add(name + suffix);
        flush(to);
        const { size: bytes, mode } = fs.statSync(to);
        items.push({ type: "file", path, mode: mode & 0o777, bytes, sha256: await digestOf(to), schema });
      }
    } catch (error) {
      if (errnoOf(error) !== "ENOENT") throw error;
      job.missed.push(from);
    }
  }
  flush(join(into, folder));
}

async function copyFile({ databases, snapshots }: Copying, from: string, to: string): Promise<number | undefined> {
  // These are not opened to look at: closing a descriptor would drop the locks that this process has on them.
  if (databases.includes(from)) return snapshots.copy(from, to);
  if (isDatabase(from)) {
    try {
      using snapshot = takeSnapshots([from]);
      return await snapshot.copy(from, to);
    } catch {
      // Someone else's broken database is worth keeping as it is, and no reason to go without a backup.
    }
  }
  fs.copyFileSync(from, to);
  return undefined;
}

function isDatabase(file: string): boolean {
  const start = Buffer.alloc(SQLITE_HEADER.length);
  const descriptor = fs.openSync(file, "r");
  try {
    fs.readSync(descriptor, start);
    return start.toString("latin1") === SQLITE_HEADER;
  } finally {
    fs.closeSync(descriptor);
  }
}

export function flush(path: string): void {
  // Windows syncs neither a folder nor a file that is open only for reading.
  if (process.platform === "win32") return;
  const descriptor = fs.openSync(path, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
