import { spawn } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Stores } from "./remove.ts";

const DAY_MS = 86_400_000;

/** What the worker is told, as its one argument. */
export interface Sweep extends Omit<Stores, "env"> {
  journal: string;
  since: number;
  /** Its time is that of the last sweep. It is empty, or says why that one failed. */
  stamp: string;
}

/**
 * Once a day, starts a process that purges idle sessions: rewriting the database would hold up this one.
 * Returns why the last sweep failed, once.
 */
export function sweepIfDue({ env, ...stores }: Stores, journal: string, days: number): string | undefined {
  const stamp = join(stores.dataDir, "retention");
  const last = statSync(stamp, { throwIfNoEntry: false });
  const failure = last?.size ? readFileSync(stamp, "utf8") : undefined;
  if (last && !failure && Math.abs(Date.now() - last.mtimeMs) < DAY_MS) return undefined;
  writeFileSync(stamp, "", { mode: 0o600 });
  if (failure) return failure;

  const sweep: Sweep = { ...stores, journal, stamp, since: Date.now() - days * DAY_MS };
  const worker = fileURLToPath(new URL(`./retention.worker${extname(import.meta.url)}`, import.meta.url));
  const conditions = extname(worker) === ".ts" ? ["--conditions=@cambium/source"] : [];
  spawn(process.execPath, [...conditions, worker, JSON.stringify(sweep)], {
    cwd: stores.dataDir,
    env: { PATH: env.PATH, TMPDIR: env.TMPDIR, SystemRoot: env.SystemRoot },
    stdio: "ignore",
    detached: true,
    windowsHide: true,
  })
    .on("error", (error) => writeFileSync(stamp, error.message))
    .unref();
  return undefined;
}
