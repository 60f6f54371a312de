import { existsSync } from "node:fs";
import { checkoutOf, readJob } from "@cambium/jobs/ledger";
import type { Journal, SessionInfo } from "@cambium/protocol";

export interface Worktree {
  folder: string;
  branch: string;
}

/** A job's worktree holds work that may be nowhere else, so it is named and never removed. */
export async function worktreesOf(journal: Journal, sessions: readonly SessionInfo[]): Promise<Worktree[]> {
  // The attempts of one job share a worktree.
  const found = new Map<string, Worktree>();
  for (const { id } of sessions.filter(({ kind }) => kind === "job")) {
    const { cwd, branch } = (await readJob(journal, id))?.spec ?? {};
    if (cwd && branch && existsSync(cwd)) found.set(branch, { folder: checkoutOf(cwd) ?? cwd, branch });
  }
  return [...found.values()];
}
