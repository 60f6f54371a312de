import type { OwnedSession } from "@cambium/core";
import { type Cursor, type Entry, jobUpdateOf } from "@cambium/protocol";

/**
 * What a room is told as it is attached: the running turn from its start, or with `recap` the last one even if it has
 * ended, and every question that still waits.
 */
export async function backlogOf({ context }: OwnedSession, upTo: Cursor, recap: boolean): Promise<Entry[]> {
  let turn: Entry[] = [];
  let running = false;
  const jobs = new Map<string, Entry>();
  const types = ["turn_start", "input", "reply", "question", "answer", "result", "turn_end", "fact"] as const;
  for await (const entry of context.history(types)) {
    if (entry.cursor > upTo) break;
    if (entry.type === "turn_start") [turn, running] = [[], true];
    if (entry.type === "turn_end") running = false;
    const job = jobUpdateOf(entry);
    if (job) jobs.set(job.id, entry);
    else if (entry.type !== "fact") turn.push(entry);
  }
  const shown = (running || recap ? turn : []).filter((entry) => entry.type !== "question" || entry === turn.at(-1));
  for (const [id, entry] of jobs) if (await context.journal.owned(id)) shown.push(entry);
  return shown;
}
