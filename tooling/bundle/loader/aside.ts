import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { UNFINISHED } from "./bytecode.ts";
import { DIST } from "./chunks.ts";

/** Longer than a rehearsal may take. It also keeps a compiler that always fails from being tried at every start. */
const ABANDONED_AFTER_MS = 120_000;

/** Has the bytecode made in the background, for later starts. */
export function precompileAside(): void {
  try {
    claim();
    const options = { cwd: DIST, env: {}, stdio: "ignore", detached: true, windowsHide: true } as const;
    const { spawn } = process.getBuiltinModule("node:child_process");
    spawn(process.execPath, [join(DIST, "precompile.js")], options)
      .on("error", () => {})
      .unref();
  } catch {
    // Another process is at it, or the installation is not this user's to write.
  }
}

/** Of several processes, only one can make the folder. The others throw. */
function claim(): void {
  const since = statSync(UNFINISHED, { throwIfNoEntry: false })?.mtimeMs;
  if (since !== undefined && Math.abs(Date.now() - since) > ABANDONED_AFTER_MS) rmSync(UNFINISHED, { recursive: true });
  if (!existsSync(dirname(UNFINISHED))) mkdirSync(dirname(UNFINISHED));
  mkdirSync(UNFINISHED);
}
