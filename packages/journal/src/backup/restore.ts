import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { CambiumError, errnoOf, messageOf } from "@cambium/protocol";
import { refuseIfOpen } from "../restore.ts";
import { flush, SIDE_FILES } from "./create.ts";
import { digestOf, type Item, type Manifest } from "./manifest.ts";

export interface RestoreOrder {
  from: string;
  /** From `verifyBackup`. */
  manifest: Manifest;
  /** Where each part goes. One that is not named is not restored. */
  folders: Readonly<Record<string, string>>;
  /** The present databases that must agree with one another. They all make way, whether or not the backup has them. */
  databases: readonly string[];
  /** Where what makes way is kept. */
  aside: string;
  /** Without it, a restore that would replace anything is refused. */
  force?: boolean;
}

interface Step {
  item: Item;
  part: string;
  folder: string;
  path: string;
}

/** Puts a backup in place, and gives the paths that made way. Nothing is deleted, and files that it lacks stay. */
export async function restoreBackup(order: RestoreOrder): Promise<string[]> {
  const { from, aside, force } = order;
  for (const database of order.databases) refuseIfOpen(database);
  const { steps, inTheWay } = await plan(order);
  const replaced = [...inTheWay.keys()];
  if (replaced.length > 0 && !force) {
    const others = replaced.length > 1 ? ` and ${replaced.length - 1} more` : "";
    throw new CambiumError(
      "failed",
      `Restoring would replace ${replaced[0]}${others}, so nothing was changed. Add --force to go on: what is replaced is kept in ${dirname(aside)}.`,
    );
  }

  const stages = new Map<string, string>();
  const staged = ({ folder }: Step, index: number): string => join(stages.get(folder) ?? folder, String(index));
  let progress = "nothing was changed";
  try {
    // Everything is copied first, so that a full disk stops the restore before anything has moved.
    for (const [index, step] of steps.entries()) {
      const { item, part, folder } = step;
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      if (!stages.has(folder)) stages.set(folder, fs.mkdtempSync(join(folder, ".restoring-")));
      if (item.type !== "file") continue;
      fs.copyFileSync(join(from, part, item.path), staged(step, index));
      flush(staged(step, index));
      fs.chmodSync(staged(step, index), item.mode);
    }
    progress = `what it replaced is in ${aside}`;
    for (const [path, kept] of inTheWay) move(path, join(aside, kept));
    for (const [index, step] of steps.entries()) {
      const { item, path } = step;
      if (item.type === "folder") fs.mkdirSync(path, { recursive: true, mode: item.mode | 0o700 });
      else if (item.type === "link") fs.symlinkSync(item.target, path);
      else move(staged(step, index), path);
    }
    for (const folder of new Set(steps.map(({ path }) => dirname(path)))) flush(folder);
    return replaced;
  } catch (error) {
    throw new CambiumError(
      "failed",
      `The restore failed (${messageOf(error)}), and ${progress}. Correct that and restore again.`,
    );
  } finally {
    for (const stage of stages.values()) fs.rmSync(stage, { recursive: true, force: true });
  }
}

/** What has to be written, and what has to make way, with the name that it is kept under. */
async function plan({ manifest, folders, databases }: RestoreOrder) {
  const steps: Step[] = [];
  const inTheWay = new Map<string, string>();
  for (const [part, folder] of Object.entries(folders)) {
    const clear = (path: string, suffixes: readonly string[]): void => {
      for (const file of ["", ...suffixes].map((suffix) => path + suffix))
        if (fs.lstatSync(file, { throwIfNoEntry: false })) inTheWay.set(file, join(part, relative(folder, file)));
    };
    for (const database of databases) if (dirname(database) === folder) clear(database, SIDE_FILES);
    // What a new folder's name leads to now, such as the far side of a link, is not looked at.
    const newFolders = new Set<string>();
    for (const item of manifest.parts[part] ?? []) {
      const path = join(folder, item.path);
      const isDatabase = item.type === "file" && item.schema !== undefined;
      if (!newFolders.has(dirname(path))) {
        if (!isDatabase && (await isInPlace(item, path))) continue;
        // A stray write-ahead log would be played into the restored database.
        clear(path, isDatabase ? SIDE_FILES : []);
      }
      if (item.type === "folder") newFolders.add(path);
      steps.push({ item, part, folder, path });
    }
  }
  return { steps, inTheWay };
}

async function isInPlace(item: Item, path: string): Promise<boolean> {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  if (item.type === "folder") return stats.isDirectory();
  if (item.type === "link") return stats.isSymbolicLink() && fs.readlinkSync(path) === item.target;
  return stats.isFile() && stats.size === item.bytes && (await digestOf(path)) === item.sha256;
}

function move(from: string, to: string): void {
  fs.mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if (errnoOf(error) !== "EXDEV") throw error;
    fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    fs.rmSync(from, { recursive: true });
  }
}
