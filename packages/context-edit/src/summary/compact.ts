import { type Change, estimateMessage, type SessionContext, type SessionState } from "@cambium/protocol";
import { type MeasuredEdit, measured } from "../commit.ts";
import type { Gauge } from "../gauge.ts";
import { hasTopic, type Item, itemsOf, labelsOf, TOPICS } from "../items.ts";
import type { ContextOptions } from "../options.ts";
import { canRecall } from "../policy.ts";
import { pinnedItems } from "../protection.ts";
import { type Summarising, summarise } from "./summarise.ts";

const TAIL_TOKENS = 16_000;
const HEADING = "A summary of the earlier conversation.";
const RECALL_HINT = " recall gets any original back, by its id or by words.";

const isSummary = (item: Item): boolean => hasTopic(item, TOPICS.summary);
const isReminder = (item: Item): boolean => hasTopic(item, TOPICS.reminder);

export interface Compacting extends Pick<ContextOptions, "beforeCompaction"> {
  gauge: Gauge;
  signal: AbortSignal;
  focus?: string;
  /** The place of the first message to keep. By default a share of the window is kept. */
  cut?: number;
}

/** The edit that puts a summary in place of all but the newest messages, unless nothing is left to summarise. */
export async function planCompaction(session: SessionContext, job: Compacting): Promise<MeasuredEdit | undefined> {
  const { state } = session;
  const items = itemsOf(state.messages);
  const pinned = pinnedItems(state, items);
  // The request that is being worked on stays in the user's own words, and so does their latest correction of it.
  const requests = state.turn ? items.filter(({ kind }) => kind === "human").slice(-state.turn.keys.length || -1) : [];
  const task = new Set([requests[0], requests.at(-1)]);
  const cut = job.cut ?? tailStart(state, job.gauge);
  const older = items.filter((item) => (item.place < cut || isSummary(item)) && !pinned.has(item.label));
  const targets = older.filter((item) => !task.has(item));
  if (targets.every((item) => isSummary(item) || isReminder(item))) return undefined;

  session.emit({ type: "notice", level: "info", text: "Summarising the earlier conversation…" });
  await job.beforeCompaction?.(session, job.signal);
  const as = await summaryOf(session, older, { focus: job.focus ?? "", room: job.gauge.limit, signal: job.signal });
  const reminders = items.filter((item) => isReminder(item) && !targets.includes(item));
  const changes = [
    { targets: labelsOf(targets), as },
    ...(reminders.length > 0 ? [{ targets: labelsOf(reminders) }] : []),
  ];
  return measured(session.state, { reason: "summary", changes });
}

/** The note that stands for these items, among which there may be an earlier summary. */
export async function summaryOf(
  session: SessionContext,
  items: readonly Item[],
  job: Omit<Summarising, "items" | "previous">,
): Promise<NonNullable<Change["as"]>> {
  const text = await summarise(session, {
    ...job,
    items: items.filter((item) => !isSummary(item) && !isReminder(item)),
    previous: items.flatMap((item) => (isSummary(item) ? [item.text.replace(/^.*\n\n/, "")] : [])).join("\n\n"),
  });
  const headed = `${HEADING}${canRecall(session.state) ? RECALL_HINT : ""}\n\n${text}`;
  return { kind: "note", label: session.nextLabel("n"), text: headed, topic: TOPICS.summary };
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
