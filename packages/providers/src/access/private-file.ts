import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CambiumError, errnoOf, messageOf } from "@cambium/protocol";

const LOCK_WAIT_MS = 60_000;
const LOCK_POLL_MS = 25;
const SQLITE_BUSY = 5;

/** Replaces a file in one step with one that only its owner can read. */
export function writePrivateFile(path: string, text: string): void {
  const draft = join(dirname(path), `.${basename(path)}.${crypto.randomUUID()}`);
  writing(path, () => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, text, { mode: 0o600, flag: "wx", flush: true });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  });
}

/**
 * Runs `work` while no other process or task holds the lock at `path`. Node has no `flock`, but a write transaction
 * on an empty SQLite file is one: the operating system holds it, and frees it when its owner is killed.
 */
export async function withFileLock<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  const lock = writing(path, () => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    createOnce(path);
    return new DatabaseSync(path);
  });
  const take = (): boolean => {
    try {
      lock.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
      return true;
    } catch (error) {
      if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return false;
      throw error;
    }
  };
  try {
    const deadline = Date.now() + LOCK_WAIT_MS;
    while (!writing(path, take)) {
      if (Date.now() > deadline)
        throw new CambiumError(
          "failed",
          `Another Cambium process has held ${path} for a minute. Resume or end it, and try again.`,
        );
      await setTimeout(LOCK_POLL_MS);
    }
    return await work();
  } finally {
    lock.close();
  }
}

/** Closing any descriptor of a file drops the process's locks on it, so one that exists is never opened here. */
function createOnce(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (errnoOf(error) !== "EEXIST") throw error;
  }
}

function writing<Result>(path: string, write: () => Result): Result {
  try {
    return write();
  } catch (cause) {
    throw new CambiumError("failed", `Cannot write ${path}: ${messageOf(cause)}.`, { cause });
  }
}
