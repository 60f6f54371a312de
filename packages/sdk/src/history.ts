import { type EntryBody, type Origin, randomId, type SessionContext, textOf, UNKNOWN_USAGE } from "@cambium/protocol";

export interface HistoryMessage {
  role: "user" | "assistant";
  text: string;
}

/** Entries that make a new session start in the middle of a conversation. */
export function entriesOfHistory(
  history: readonly HistoryMessage[],
  session: SessionContext,
  origin: Origin,
): EntryBody[] {
  const { model } = session.state.settings;
  return history.map(({ role, text }) =>
    role === "user"
      ? { type: "input", label: session.nextLabel("u"), key: randomId(), origin, content: [{ type: "text", text }] }
      : {
          type: "reply",
          label: session.nextLabel("m"),
          model,
          blocks: [{ type: "text", text }],
          stop: "end",
          usage: UNKNOWN_USAGE,
        },
  );
}

/** What was said, without the tool traffic, and whatever has been edited out of the context since. */
export async function historyOf(session: SessionContext): Promise<HistoryMessage[]> {
  const history: HistoryMessage[] = [];
  for await (const entry of session.history(["input", "reply"])) {
    const text = textOf(entry.type === "input" ? entry.content : entry.blocks);
    if (text !== "") history.push({ role: entry.type === "input" ? "user" : "assistant", text });
  }
  return history;
}
