import { spawnSync } from "node:child_process";

/** Whether bubblewrap works here, asked of the program itself so that a fault in Cambium cannot skip its own tests. */
export function hasBubblewrap(): boolean {
  const works = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]).status === 0;
  if (!works) console.warn("The sandbox's tests are skipped: bubblewrap is missing or does not work here.");
  return works;
}
