import { mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "@cambium/protocol";
import { entryAt } from "./paths.ts";

const HOLD = /^\.cambium-hold-(\d+)-/;

/**
 * Only what exists can be mounted over, so a missing `.git` stands there as an empty directory while a program
 * runs. Removing it would lift the mount in every other sandbox, so each program keeps a hold inside it, and
 * `rmdir` succeeds for the last one out. Returns what to remove afterwards: nothing, when the real thing is there.
 */
export function holdPlace(path: string): string[] {
  const entry = entryAt(path);
  if (entry) {
    const names = entry.isDirectory() ? readdirSync(path) : [];
    if (names.length === 0 || !names.every((name) => HOLD.test(name))) return [];
    for (const name of names) if (!isRunning(Number(HOLD.exec(name)?.[1]))) tryRemove(join(path, name));
  }
  const hold = join(path, `.cambium-hold-${process.pid}-${Math.random().toString(36).slice(2)}`);
  try {
    mkdirSync(hold, { recursive: true });
    return [hold, path];
  } catch (error) {
    // Where Cambium may not write, neither may a command.
    if (["EACCES", "EROFS", "EPERM"].includes(errnoOf(error))) return [];
    throw error;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === "EPERM";
  }
}

function tryRemove(path: string): void {
  try {
    rmdirSync(path);
  } catch {
    // Another process cleared it first.
  }
}
