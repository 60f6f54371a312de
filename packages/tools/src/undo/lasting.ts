import type { EntryBody, EntryId, Json, SessionContext } from "@cambium/protocol";

/** A kind of fact that is about the user's wishes or safety, and so must not go back with the conversation. */
export interface Lasting {
  kind: string;
  /** Whether this value outlives the turns in which it was recorded. Left out, every value does. */
  when?(data: Json): boolean;
  /** What to tell the user when it does. */
  notice?: string;
}

export interface Carried {
  facts: EntryBody[];
  notices: string[];
}

/** The lasting facts that the conversation would lose by continuing from `entry`. */
export async function carriedTo(session: SessionContext, entry: EntryId, kinds: readonly Lasting[]): Promise<Carried> {
  const latest = new Map<string, EntryId>();
  for await (const { kind, id } of session.history(["fact"])) latest.set(kind, id);
  // One that both lines share was not lost: where the other line overrules it, that stands.
  for await (const { kind, id } of session.journal.branch(entry, ["fact"])) {
    if (latest.get(kind) === id) latest.delete(kind);
  }
  const { facts } = session.state;
  const lost = kinds.filter(({ kind, when }) => latest.has(kind) && (when?.(facts[kind] ?? null) ?? true));
  return {
    facts: lost.map(({ kind }) => ({ type: "fact", kind, data: facts[kind] ?? null })),
    notices: lost.flatMap(({ notice }) => notice ?? []),
  };
}
