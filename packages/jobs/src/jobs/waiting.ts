import { type Entry, isLocal, type Journal, type Question } from "@cambium/protocol";

/** A conversation of another door, such as a room, whose turn waits for a person. */
export interface Waiting {
  id: string;
  key: string;
  question: Question;
}

export async function waitingConversations(journal: Journal, limit: number): Promise<Waiting[]> {
  const waiting: Waiting[] = [];
  for (const { id, key, head } of await journal.list({ kind: "main", limit })) {
    if (!key || !head) continue;
    let remote = false;
    let last: Entry | undefined;
    for await (last of journal.branch(head, ["turn_start", "question", "answer", "turn_end"]))
      if (last.type === "turn_start") remote = !isLocal(last.origin);
    if (!remote || last?.type !== "question") continue;
    const question = last;
    const since = await journal.after(id, question.cursor);
    const lapsed = since.some((entry) => entry.type === "result" && entry.call === question.call);
    if (!lapsed) waiting.push({ id, key, question });
  }
  return waiting;
}
