import {
  type Change,
  estimateMessage,
  estimateText,
  type Label,
  type Price,
  promptTokens,
  type SessionState,
} from "@cambium/protocol";
import { type CallItem, hasTopic, type Item, isCall, itemsOf, labelsOf, TOPICS } from "../items.ts";
import { protectionOf } from "../protection.ts";
import { indexLine, indexText, UNLISTED } from "./index-note.ts";

const RECENT_RESULTS = 10;
const LINES_IN_AN_INDEX = 40;

/** What cached and newly cached input cost, as multiples of the plain price. */
export interface CacheRates {
  read: number;
  write: number;
}

export function cacheRates(price: Price | undefined): CacheRates {
  if (!price?.input) return { read: 0.1, write: 1.25 };
  return { read: price.cache_read / price.input, write: Math.max(price.cache_write / price.input, 1) };
}

export interface FoldOptions {
  trigger: number;
  retainTurns: number;
  /** Leave it out when there is no cache to lose, or no choice: everything stale is folded then. */
  rates?: CacheRates | undefined;
}

interface Stale {
  saving: number;
  /** The requests that have carried it since it went stale. */
  carried: number;
}

/** The items that are worth folding now, in order. */
export function chooseFold(state: SessionState, { trigger, retainTurns, rates }: FoldOptions): Item[] {
  const items = itemsOf(state.messages);
  const protection = protectionOf(state, items, { retainTurns, keepFailure: true });
  const stale = staleItems(state, items, trigger / 8);
  for (const item of stale.keys()) if (protection.has(item.label)) stale.delete(item);
  const saving = [...stale.values()].reduce((sum, each) => sum + each.saving, 0);
  if (saving < trigger / 16 || (rates && !hasPaid(state, items, stale, trigger, rates))) return [];
  return items.filter((item) => stale.has(item));
}

function staleItems({ messages }: SessionState, items: readonly Item[], indexBudget: number): Map<Item, Stale> {
  const repliesUpTo: number[] = [];
  for (const { role } of messages) repliesUpTo.push((repliesUpTo.at(-1) ?? 0) + (role === "assistant" ? 1 : 0));
  const repliesAfter = ({ place }: Item): number => (repliesUpTo.at(-1) ?? 0) - (repliesUpTo[place] ?? 0);

  const stale = new Map<Item, Stale>();
  const calls = items.filter(isCall);
  for (const [index, call] of calls.entries()) {
    const successor = calls[index + RECENT_RESULTS];
    if (!successor) break;
    stale.set(call, { saving: call.tokens - estimateText(indexLine(call)), carried: repliesAfter(successor) });
  }
  let listed = 0;
  const indexes = items.filter((item) => hasTopic(item, TOPICS.index)).reverse();
  for (const index of indexes) {
    listed += index.tokens;
    if (listed > indexBudget) stale.set(index, { saving: index.tokens, carried: repliesAfter(indexes[0] ?? index) });
  }
  for (const item of items) if (hasTopic(item, TOPICS.reminder)) stale.set(item, { saving: item.tokens, carried: 0 });
  return stale;
}

/**
 * Whether the reads spent on stale text have paid for caching the rest again. That is all of the rest, also what
 * precedes the first change: Anthropic finds a cached prefix only near a marker, and the markers are at the end.
 */
function hasPaid(
  state: SessionState,
  items: readonly Item[],
  stale: Map<Item, Stale>,
  trigger: number,
  rates: CacheRates,
): boolean {
  // Reads from before the trigger could not have been saved. Counting them would fold the moment it is crossed,
  // which a run that is about to end never earns back.
  const avoidable = requestsPast(state, trigger);
  // What follows the last request has never been cached, and is written either way.
  const uncached = state.messages.findLastIndex(({ role }) => role === "assistant");
  let balance = 0;
  for (const item of items) {
    const { saving = 0, carried = 0 } = stale.get(item) ?? {};
    balance += saving * Math.min(carried, avoidable) * rates.read;
    if (item.place < uncached) balance -= (item.tokens - saving) * (rates.write - rates.read);
  }
  return balance > 0;
}

function requestsPast(state: SessionState, trigger: number): number {
  let size = promptTokens(state);
  let requests = 0;
  for (const message of state.messages.toReversed()) {
    size -= estimateMessage(message);
    if (size < trigger) break;
    if (message.role === "assistant") requests += 1;
  }
  return requests;
}

export function foldChanges(state: SessionState, chosen: readonly Item[], nextNote: () => Label): Change[] {
  const items = itemsOf(state.messages);
  const note = (targets: readonly Item[], text: string, topic: string): Change => ({
    targets: labelsOf(targets),
    as: { kind: "note", label: nextNote(), text, topic },
  });
  const changes = runsOf(items, new Set(chosen)).map((run) => note(run, indexText(run), TOPICS.index));
  const notes = chosen.filter((item) => !isCall(item));
  // The line that stands for dropped indexes never changes, so that it is never the reason to lose a cache.
  const first =
    !items.some((item) => hasTopic(item, TOPICS.unlisted)) && notes.find((item) => hasTopic(item, TOPICS.index));
  if (first) changes.push(note([first], UNLISTED, TOPICS.unlisted));
  const dropped = notes.filter((item) => item !== first);
  return dropped.length > 0 ? [...changes, { targets: labelsOf(dropped) }] : changes;
}

/** Folded calls with nothing between them but prose, or other calls of the same reply. */
function runsOf(items: readonly Item[], chosen: Set<Item>): CallItem[][] {
  const runs: CallItem[][] = [];
  let run: CallItem[] | undefined;
  let breakAfter = Number.POSITIVE_INFINITY;
  for (const item of items) {
    if (item.place > breakAfter) [run, breakAfter] = [undefined, Number.POSITIVE_INFINITY];
    if (isCall(item) && chosen.has(item)) {
      if (!run) {
        run = [];
        runs.push(run);
      }
      if (run.push(item) >= LINES_IN_AN_INDEX) breakAfter = item.place;
    } else if (item.kind !== "prose" && !chosen.has(item)) breakAfter = item.place;
  }
  return runs;
}
