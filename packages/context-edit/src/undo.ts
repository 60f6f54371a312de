import { isDeepStrictEqual } from "node:util";
import {
  CambiumError,
  type EntryId,
  extendView,
  type Message,
  type SessionContext,
  withoutThinking,
} from "@cambium/protocol";
import { type MeasuredEdit, measured } from "./commit.ts";

/** The edits that have not been taken back, oldest first. */
export async function standingEdits(session: SessionContext): Promise<{ id: EntryId; reason: string }[]> {
  const standing: { id: EntryId; reason: string }[] = [];
  for await (const { id, reason, restore, changes } of session.history(["edit"])) {
    if (restore) standing.pop();
    else if (changes.length > 0) standing.push({ id, reason });
  }
  return standing;
}

/** The edit that takes back the latest one still in force, and what made that one. All that came since is kept. */
export async function planUndo(session: SessionContext): Promise<{ edit: MeasuredEdit; undone: string }> {
  const { state } = session;
  const standing = await standingEdits(session);
  const last = standing.pop();
  if (!last) throw new CambiumError("failed", "The context has not been edited, so there is nothing to undo.");

  const kept = new Set(standing.map(({ id }) => id));
  let view: readonly Message[] = [];
  for await (const entry of session.history(["input", "note", "reply", "result", "edit"])) {
    if (entry.type !== "edit" || kept.has(entry.id)) view = extendView(view, entry);
  }
  const differs = state.messages.findIndex((message, index) => {
    const wanted = view[index];
    return !wanted || !isDeepStrictEqual(withoutThinking(message), withoutThinking(wanted));
  });
  const from = differs < 0 ? state.messages.length : differs;
  if (session.state.messages !== state.messages)
    throw new CambiumError("failed", "The context has just changed. Try again.");
  const restore = { undoes: last.id, from, messages: view.slice(from).map(withoutThinking) };
  return { edit: measured(state, { reason: "undo", changes: [], restore }), undone: last.reason };
}
