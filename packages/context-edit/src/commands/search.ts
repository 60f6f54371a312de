import {
  CambiumError,
  type CommandContext,
  type CommandResult,
  type EntryId,
  type Journal,
  oneLine,
  type SearchHit,
  type SearchQuery,
  WITHDRAWN,
  type Withdrawn,
} from "@cambium/protocol";
import { isEcho } from "../recall-run.ts";

const HITS = 20;
const HITS_IN_A_SESSION = 3;

export interface Matches {
  text: string;
  data: (Record<"session" | "title" | "cwd" | "at" | "id" | "excerpt", string> & { line: number })[];
}

export async function search(words: string, { session, origin }: CommandContext): Promise<CommandResult> {
  if (words === "")
    throw new CambiumError("failed", 'Usage: /search WORDS. Use "quotes" for a phrase and * for a prefix.');
  // Other conversations are other people's, unless an administrator asks.
  const scope = origin.role === "admin" ? {} : { head: session.state.head ?? "" };
  return searchConversations(session.journal, { words, ...scope });
}

async function withdrawnAt(journal: Journal, head: EntryId | null | undefined): Promise<Withdrawn> {
  let latest: Withdrawn = {};
  for await (const { kind, data } of head ? journal.branch(head, ["fact"]) : [])
    if (kind === WITHDRAWN) latest = data as Withdrawn;
  return latest;
}

/** Passages of conversations that hold the words, grouped by conversation, the best first. */
export async function searchConversations(journal: Journal, query: SearchQuery): Promise<Matches> {
  const { limit = HITS, head } = query;
  const found = await journal.search({ ...query, kind: head === undefined ? "main" : undefined, limit: limit * 3 });
  const sessions: SearchHit[][] = [];
  for (const some of Map.groupBy(found, (hit) => hit.session.id).values()) {
    const withdrawn = await withdrawnAt(journal, some[0]?.session.head);
    const kept = some.filter((hit) => !isEcho(hit) && !(hit.label in withdrawn));
    if (kept.length > 0) sessions.push(kept);
  }
  // One long conversation must not crowd out all the others.
  const each = Math.max(HITS_IN_A_SESSION, Math.ceil(limit / Math.max(1, sessions.length)));
  const hits = sessions.flatMap((some) => some.slice(0, each)).slice(0, limit);
  const data = hits.map(({ session, entry, label, line, excerpt }) => ({
    session: session.key ?? session.id,
    // A purge finds by this the results that quote its session.
    session_id: session.id,
    title: session.title,
    cwd: session.cwd,
    at: new Date(entry.at).toISOString(),
    id: label,
    line,
    excerpt,
  }));
  const lines = data.flatMap(({ session, title, at, id, excerpt }, index) => [
    ...(session === data[index - 1]?.session ? [] : [`${session}  ${at.slice(0, 10)}  ${oneLine(title, 60)}`]),
    `  ${id}: ${excerpt}`,
  ]);
  return { text: lines.join("\n") || `No conversation holds "${query.words}".`, data };
}
