import type { Cursor, Entry, EntryId, SessionContext } from "@cambium/protocol";
import type { FileEdit } from "../files/file-edit.ts";

/** A time to return to. */
export type Moment = {
  /** How to name it in a sentence: `the start of turn 3`. */
  name: string;
  /** Where the conversation then was. */
  entry: EntryId;
  /** What was recorded after this came later. */
  cursor: Cursor;
  at: number;
};

export type Scope = "both" | "files" | "conversation";

/** The facts that undo keeps in the journal, by kind. */
export interface Facts {
  file_edit: FileEdit;
  /** Edits, by the ids of their entries, that were taken out of the files or put back. */
  file_undo: { undone: EntryId[]; redone: EntryId[] };
  /**
   * What changes between a `before` and the next snapshot is Cambium's doing, and what changes after an `after` is
   * someone else's. `id` is `null` when the snapshot failed. `created` lists files known to be new, where partial.
   */
  snapshot: { project: string; edge: "before" | "after"; id: string | null; created: string[] };
  /** Recorded before a rewind changes anything. */
  rewound: { left: Moment; scope: Scope };
}

export type Recorded<Kind extends keyof Facts> = Omit<Entry<"fact">, "data"> & { data: Facts[Kind] };

/** A session's facts in the order of time, including those on branches that a rewind left: files have no branches. */
export type Timeline = readonly Entry<"fact">[];

export async function record<Kind extends keyof Facts>(
  session: SessionContext,
  kind: Kind,
  data: Facts[Kind],
): Promise<void> {
  await session.append([{ type: "fact", kind, data }]);
}

export async function readTimeline({ journal, state }: SessionContext): Promise<Timeline> {
  const entries = new Map<EntryId, Entry<"fact" | "rewind">>();
  const heads = state.head ? [state.head] : [];
  for (const head of heads) {
    for await (const entry of journal.branch(head, ["fact", "rewind"])) {
      if (entry.type === "rewind" && !entries.has(entry.id)) heads.push(entry.from);
      entries.set(entry.id, entry);
    }
  }
  return [...entries.values()].filter((entry) => entry.type === "fact").sort((a, b) => a.cursor - b.cursor);
}

export function factsOf<Kind extends keyof Facts>(timeline: Timeline, kind: Kind): Recorded<Kind>[] {
  return timeline.filter((entry) => entry.kind === kind) as unknown as Recorded<Kind>[];
}

/** The edits that have not been reverted, oldest first. */
export function standingEdits(timeline: Timeline): Recorded<"file_edit">[] {
  const undone = new Set<EntryId>();
  for (const { data } of factsOf(timeline, "file_undo")) {
    for (const id of data.undone) undone.add(id);
    for (const id of data.redone) undone.delete(id);
  }
  return factsOf(timeline, "file_edit").filter(({ id }) => !undone.has(id));
}
