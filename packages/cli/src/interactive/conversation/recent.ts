import { type Entry, type EntryType, promptKey, wordsOf } from "@cambium/protocol";
import type { Conversation } from "./backend.ts";
import { DOOR, typedAs } from "./blocks.ts";
import { CYCLE_MODE } from "./transcript.ts";

const SHOWN: EntryType[] = ["command", "turn_start", "input", "reply", "result", "turn_end"];
const MOST_TURNS = 5;
const MOST_ENTRIES = 60;
const HISTORY_SESSIONS = 20;

/** The end of a conversation, from the start of a turn where one is near enough. */
export async function recentEntries({
  context,
}: Conversation): Promise<{ entries: Entry[]; turns: number; hidden: boolean }> {
  const stored = await Array.fromAsync(context.history(SHOWN));
  // Of the commands, only those that started a turn are part of the conversation.
  const turnKeys = new Set(stored.flatMap((entry) => (entry.type === "turn_start" ? [entry.key] : [])));
  const all = stored.filter((entry) => entry.type !== "command" || turnKeys.has(promptKey(entry.key)));
  const starts = all.flatMap(({ type }, at) => (type === "turn_start" ? [at] : []));
  const earliest = Math.max(0, all.length - MOST_ENTRIES);
  const start =
    starts.length <= MOST_TURNS && earliest === 0 ? 0 : starts.slice(-MOST_TURNS).find((at) => at >= earliest);
  const withCommand = start && all[start - 1]?.type === "command" ? start - 1 : start;
  const from = withCommand ?? all.findIndex(({ type }, at) => at >= earliest && type !== "result");
  return { entries: all.slice(Math.max(from, 0)), turns: starts.length, hidden: from > 0 };
}

/** What was typed in this directory, latest first. The journal has it all, so no history file is kept. */
export async function typedBefore({ context: { journal, state } }: Conversation): Promise<string[]> {
  const typed: Entry<"input" | "command">[] = [];
  for (const { head } of await journal.list({ cwd: state.settings.cwd, kind: "main", limit: HISTORY_SESSIONS }))
    for await (const entry of head ? journal.branch(head, ["input", "command"]) : []) typed.push(entry);
  return typed
    .filter(({ origin, key }) => origin.door === DOOR && !key.endsWith(promptKey("")))
    .sort((a, b) => b.cursor - a.cursor)
    .map((entry) => (entry.type === "input" ? wordsOf(entry.content) : typedAs(entry.line)))
    .filter((text) => text !== CYCLE_MODE && !/^\/(q|quit|exit)$/.test(text));
}
