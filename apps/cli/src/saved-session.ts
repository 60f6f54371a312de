import type { Journal, SessionInfo } from "@cambium/protocol";
import { journalOf, type Surroundings } from "@cambium/sdk";
import { UsageError } from "./exit.ts";

export async function withJournal<T>(surroundings: Surroundings, work: (journal: Journal) => Promise<T>): Promise<T> {
  const journal = await journalOf(surroundings);
  return work(journal).finally(journal.close);
}

/** The session with a key or an id. Without a name, the latest conversation in a directory. */
export async function savedSession(journal: Journal, name: string | undefined, cwd: string): Promise<SessionInfo> {
  const found = name === undefined ? await latestSession(journal, cwd) : await journal.find(name);
  if (found) return found;
  const missing = name === undefined ? `No session has run in ${cwd}. Name one` : `There is no session "${name}"`;
  throw new UsageError(`${missing}. Run "cambium sessions list" to see the saved ones.`);
}

/** A session that was only opened does not count. One that started a job or a subagent by a command does. */
async function latestSession(journal: Journal, cwd: string): Promise<SessionInfo | undefined> {
  for (const session of await journal.list({ cwd, kind: "main" })) {
    if (session.turns > 0 || (await journal.list({ parent: session.id, limit: 1 })).length > 0) return session;
  }
  return undefined;
}

export function nameOf({ key, id }: SessionInfo): string {
  return key ?? id;
}
