import { vaultPagesOf } from "@cambium/context-edit";
import type { Journal, SessionInfo } from "@cambium/protocol";
import type { Surroundings } from "../surroundings.ts";
import { storesOf } from "../wiring/sessions.ts";
import { type Forgotten, forgetSessions } from "./quotations.ts";
import { removeFiles } from "./remove.ts";
import { type Worktree, worktreesOf } from "./worktrees.ts";

/** What goes with some conversations, and which others share their history. */
export interface Selection {
  chosen: SessionInfo[];
  /** Those, and their children. */
  all: SessionInfo[];
  forks: SessionInfo[];
  /** What the chosen ones were forked from. */
  origins: SessionInfo[];
}

/** What is left elsewhere, and for a purge what was taken out of memory. */
export interface Aftermath {
  forgotten: Forgotten;
  worktrees: Worktree[];
  vaultPages: string[];
}

export async function selectSessions(
  journal: Journal,
  named: readonly SessionInfo[],
  { withForks }: { withForks: boolean },
): Promise<Selection> {
  const chosen = new Map<string, SessionInfo>();
  for (const session of named) {
    const forks = withForks ? (await journal.family(session.id)).forks : [];
    for (const each of [session, ...forks]) chosen.set(each.id, each);
  }
  const families = await Promise.all([...chosen.keys()].map(journal.family));
  const others = (sessions: SessionInfo[]): SessionInfo[] => [
    ...new Map(sessions.filter(({ id }) => !chosen.has(id)).map((session) => [session.id, session])).values(),
  ];
  return {
    chosen: [...chosen.values()],
    all: families.flatMap(({ sessions }) => sessions),
    forks: others(families.flatMap(({ forks }) => forks)),
    origins: others(families.flatMap(({ origin }) => origin ?? [])),
  };
}

/** Rejects with `session_busy` if one of them is open, also in a dry run. */
export async function removeSelected(
  journal: Journal,
  surroundings: Surroundings,
  { chosen, all }: Selection,
  { purge, dryRun }: { purge: boolean; dryRun: boolean },
): Promise<Aftermath> {
  const stores = storesOf(surroundings);
  const ids = chosen.map(({ id }) => id);
  const worktrees = await worktreesOf(journal, all);
  let forgotten: Forgotten = { files: [], readers: [] };
  async function forget(): Promise<void> {
    if (purge) forgotten = await forgetSessions(journal, stores.workspace, all, { dryRun });
  }
  if (dryRun) {
    for (const id of ids) await (await journal.own(id)).release();
    await forget();
  } else await journal.remove(ids, (held) => removeFiles(stores, held).then(forget));
  const vault = surroundings.config.values.context_vault;
  return { forgotten, worktrees, vaultPages: purge && vault ? vaultPagesOf(vault, all) : [] };
}
