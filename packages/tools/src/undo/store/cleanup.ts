import { spawn } from "node:child_process";
import { lstat, readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { type Baseline, baselineFile } from "./baseline.ts";
import { type GitRun, gitEnvironment, runGit } from "./git.ts";
import { readJson, type StoreHome, storesIn, writeWhole } from "./layout.ts";
import { refsOf } from "./snapshot.ts";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** Once a day, removes the snapshots of every project that are older than `keepDays`. */
export async function expireSnapshots(home: StoreHome, keepDays: number, now = Date.now()): Promise<void> {
  const stamp = join(storesIn(home.dataDir), "cleaned");
  if (now - (await modifiedAt(stamp)) < DAY_MS) return;
  writeWhole(stamp, "");
  // What is under an hour old may belong to a snapshot that another process is taking.
  const settled = now - HOUR_MS;
  for (const dir of await storeDirs(home)) {
    const expired = await olderThan(await refsIn(dir), now - keepDays * DAY_MS);
    await removeAll(expired);
    if ((await refsIn(dir)).length === 0 && (await modifiedAt(join(dir, "indexes"))) < settled) {
      await removeAll([dir]);
      continue;
    }
    await removeAll(await olderThan(await unreferenced(dir), settled));
    // Packing a large store takes longer than anyone should wait, and git does it safely beside other work.
    const options = { ...onStore(home, dir), stdio: "ignore", detached: true, windowsHide: true } as const;
    if (expired.length > 0) {
      spawn("git", ["gc", "--quiet", "--prune=1.hour.ago"], options)
        .on("error", () => {})
        .unref();
    }
  }
}

/** Removes a session's snapshots at once, and all file content that no other session's snapshots hold. */
export async function purgeSnapshots(home: StoreHome, session: string): Promise<void> {
  for (const dir of await storeDirs(home)) {
    if ((await pathsIn(refsOf(dir, session))).length === 0) continue;
    await removeAll([refsOf(dir, session), baselineFile(dir)]);
    if ((await refsIn(dir)).length === 0) {
      await removeAll([dir]);
      continue;
    }
    await removeAll(await unreferenced(dir));
    await runGit(["gc", "--quiet", "--force", "--prune=now"], onStore(home, dir));
  }
}

function onStore({ env }: StoreHome, dir: string): GitRun {
  return { cwd: dir, env: { ...gitEnvironment(env), GIT_DIR: dir } };
}

async function storeDirs({ dataDir }: StoreHome): Promise<string[]> {
  return (await pathsIn(storesIn(dataDir))).filter((path) => /^[\da-f]+$/.test(basename(path)));
}

async function refsIn(dir: string): Promise<string[]> {
  return (await Promise.all((await pathsIn(join(dir, "refs", "kept"))).map(pathsIn))).flat();
}

/** The details of snapshots that no ref keeps, and the indexes of processes that died. */
async function unreferenced(dir: string): Promise<string[]> {
  const kept = new Set((await refsIn(dir)).map((ref) => basename(ref)));
  const baseline = readJson<Baseline>(baselineFile(dir));
  if (baseline && kept.has(baseline.snapshot.id)) kept.add(baseline.index);
  const files = [...(await pathsIn(join(dir, "details"))), ...(await pathsIn(join(dir, "indexes")))];
  return files.filter((path) => !kept.has(basename(path)));
}

async function pathsIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

async function olderThan(paths: readonly string[], time: number): Promise<string[]> {
  const times = await Promise.all(paths.map(modifiedAt));
  return paths.filter((_, at) => (times[at] ?? 0) < time);
}

/** A new hard link counts as a change, since that is how an index is borrowed. */
async function modifiedAt(path: string): Promise<number> {
  return (await lstat(path).catch(() => undefined))?.ctimeMs ?? 0;
}

async function removeAll(paths: readonly string[]): Promise<void> {
  for (const path of paths) await rm(path, { recursive: true, force: true });
}
