import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { removeHistory } from "@cambium/agentfs/history";
import { pinsOf, readAudit } from "@cambium/journal/audit/read";
import { hasCode, type Journal, type SessionInfo } from "@cambium/protocol";
import { purgeSnapshots } from "@cambium/tools/undo";
import type { Surroundings } from "../surroundings.ts";
import { type Worktree, worktreesOf } from "./worktrees.ts";

/** Where a session leaves something outside the journal. */
export interface Stores {
  dataDir: string;
  auditDir: string;
  env: Surroundings["env"];
}

export interface Expired {
  removed: SessionInfo[];
  skipped: { session: SessionInfo; because: "open" | "pinned" }[];
  /** Those that remain, and keep the history that they share with a removed session. */
  forks: SessionInfo[];
  worktrees: Worktree[];
}

/** Files go first: while the session is still in the journal, a removal that failed halfway can be repeated. */
export async function removeFiles(stores: Stores, sessions: readonly SessionInfo[]): Promise<void> {
  for (const { id } of sessions) {
    rmSync(join(stores.auditDir, id), { recursive: true, force: true });
    removeHistory(stores.dataDir, id);
    await purgeSnapshots(stores, id);
  }
  const ids = sessions.map(({ id }) => id);
  await (await botStore(stores))?.purgeFromBot(stores.dataDir, ids);
}

/** Destroys what removed sessions have left in the databases. Gives the copies of them that were removed whole. */
export async function scrubStores(journal: Journal, stores: Pick<Stores, "dataDir">): Promise<string[]> {
  return [...(await journal.scrub()), ...((await (await botStore(stores))?.scrubBot(stores.dataDir)) ?? [])];
}

async function botStore({ dataDir }: Pick<Stores, "dataDir">): Promise<typeof import("../bot/purge.ts") | undefined> {
  return existsSync(join(dataDir, "bot.db")) ? import("../bot/purge.ts") : undefined;
}

/** The folders in which `cambium-bot db` has kept whole copies of the data. They are named and never changed. */
export function backupsOf({ dataDir }: Pick<Stores, "dataDir">): string[] {
  const folder = join(dataDir, "backups");
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** Removes each session that has been idle since a time, unless it is open or it or a job of it has a pin. */
export async function removeIdle(journal: Journal, stores: Stores, since: number, dryRun = false): Promise<Expired> {
  const expired: Expired = { removed: [], skipped: [], forks: [], worktrees: [] };
  const forks = new Map<string, SessionInfo>();
  const resumed = new Error("The session was used after it was found idle.");
  for (const session of await journal.idle(since)) {
    try {
      const family = await journal.family(session.id);
      if (family.sessions.some((member) => isPinned(stores, member))) {
        expired.skipped.push({ session, because: "pinned" });
        continue;
      }
      const worktrees = await worktreesOf(journal, family.sessions);
      if (dryRun) await (await journal.own(session.id)).release();
      else {
        await journal.remove([session.id], async (all) => {
          if (all.some(({ updatedAt }) => updatedAt >= since)) throw resumed;
          await removeFiles(stores, all);
        });
      }
      expired.removed.push(session);
      expired.worktrees.push(...worktrees);
      for (const fork of family.forks) forks.set(fork.id, fork);
    } catch (error) {
      if (error === resumed || hasCode(error, "session_busy")) expired.skipped.push({ session, because: "open" });
      // Otherwise another purge got there first.
      else if (!hasCode(error, "not_found")) throw error;
    }
  }
  for (const { id } of expired.removed) forks.delete(id);
  return { ...expired, forks: [...forks.values()] };
}

function isPinned({ auditDir }: Stores, { id }: SessionInfo): boolean {
  try {
    return existsSync(join(auditDir, id)) && pinsOf(readAudit(auditDir, id)).size > 0;
  } catch (error) {
    if (hasCode(error, "not_found")) return false;
    throw error;
  }
}
