import {
  type Change,
  estimateMessage,
  estimatePrompt,
  type SessionContext,
  type SessionState,
} from "@cambium/protocol";
import { type MeasuredEdit, measured } from "../commit.ts";
import type { Gauge } from "../gauge.ts";
import { hasTopic, type Item, isCall, itemsOf, labelsOf, TOPICS, tokensOf } from "../items.ts";
import type { ContextOptions } from "../options.ts";
import { pinnedItems } from "../protection.ts";
import { clipped } from "../wording.ts";
import { summarise } from "./summarise.ts";

const TAIL_TOKENS = 16_000;
const HEADING = "A summary of the earlier conversation. recall gets any original back, by its id or by words.\n\n";
const SHORTEST_RESULT_CHARS = 400;

export interface Compacting extends Pick<ContextOptions, "beforeCompaction"> {
  gauge: Gauge;
  signal: AbortSignal;
  focus?: string;
}

/** The edit that puts a summary in place of all but the newest messages, unless nothing is left to summarise. */
export async function planCompaction(session: SessionContext, job: Compacting): Promise<MeasuredEdit | undefined> {
  const { state } = session;
  const items = itemsOf(state.messages);
  const pinned = pinnedItems(state, items);
  // The request that is being worked on stays in the user's own words.
  const task = state.turn ? items.findLast(({ kind }) => kind === "human") : undefined;
  const cut = tailStart(state, job.gauge);
  const isSummary = (item: Item): boolean => hasTopic(item, TOPICS.summary);
  const isReminder = (item: Item): boolean => hasTopic(item, TOPICS.reminder);
  const older = items.filter((item) => (item.place < cut || isSummary(item)) && !pinned.has(item.label));
  const targets = older.filter((item) => item !== task);
  if (targets.every((item) => isSummary(item) || isReminder(item))) return undefined;

  session.emit({ type: "notice", level: "info", text: "Summarising the earlier conversation…" });
  await job.beforeCompaction?.(session, job.signal);
  const text = await summarise(session, {
    items: older.filter((item) => !isSummary(item) && !isReminder(item)),
    previous: older.flatMap((item) => (isSummary(item) ? [item.text.replace(HEADING, "")] : [])).join("\n\n"),
    focus: job.focus ?? "",
    room: job.gauge.limit,
    signal: job.signal,
  });
  const as = { kind: "note", label: session.nextLabel("n"), text: HEADING + text, topic: TOPICS.summary } as const;
  const reminders = items.filter((item) => isReminder(item) && !targets.includes(item));
  const changes = [
    { targets: labelsOf(targets), as },
    ...(reminders.length > 0 ? [{ targets: labelsOf(reminders) }] : []),
  ];
  return measured(session.state, { reason: "summary", changes });
}

/** A message holds a reply with all its results, so a cut between messages never parts a call from its result. */
function tailStart({ messages, turn }: SessionState, { limit }: Gauge): number {
  const total = messages.reduce((sum, message) => sum + estimateMessage(message), 0);
  let room = Math.min(TAIL_TOKENS, limit / 4, total / 4);
  const fits = messages.findLastIndex((message) => {
    room -= estimateMessage(message);
    return room < 0;
  });
  if (!turn) return fits + 1;
  // The model has yet to read the latest results or the latest message, however large they are.
  const unread = messages.findLastIndex((message) => message.role === "assistant" || message.source === "human");
  return Math.min(fits + 1, unread);
}

/** For when what a summary must keep is itself too large: cuts results to their ends until the prompt is about `goal`. */
export function planClipping(state: SessionState, goal: number): MeasuredEdit | undefined {
  const items = itemsOf(state.messages);
  const pinned = pinnedItems(state, items);
  const results = items.filter((item) => (isCall(item) || isNews(item)) && !pinned.has(item.label));
  const room = goal - (estimatePrompt(state) - tokensOf(results));
  const chars = Math.max(SHORTEST_RESULT_CHARS, Math.floor((room / results.length) * 3));
  const changes = results.flatMap((item): Change[] => {
    const pictured =
      isCall(item) && item.result.content.some(({ type }) => type === "image") && item.tokens * 3 > chars;
    const text = clipped(item.text, chars, item.label) + (pictured ? `\n[Images left out; recall ${item.label}]` : "");
    return text === item.text ? [] : [{ targets: [item.label], as: { kind: "text", text } }];
  });
  return changes.length > 0 ? measured(state, { reason: "clip", changes }) : undefined;
}

function isNews(item: Item): boolean {
  return item.kind === "note" && item.topic === undefined;
}
