import { type Change, estimatePrompt, type SessionState } from "@cambium/protocol";
import { type MeasuredEdit, measured } from "../commit.ts";
import { type Item, isCall, itemsOf, tokensOf } from "../items.ts";
import { canRecall } from "../policy.ts";
import { pinnedItems } from "../protection.ts";
import { clipped } from "../wording.ts";

const SHORTEST_RESULT_CHARS = 400;

/** For when what a summary must keep is itself too large: cuts results to their ends until the prompt is about `goal`. */
export function planClipping(state: SessionState, goal: number): MeasuredEdit | undefined {
  const results = clippable(state);
  return clip(state, results, goal - (estimatePrompt(state) - tokensOf(results)));
}

/** Results that would not fit even an empty window are cut first, since no summary could make room for them. */
export function planUnreadClipping(state: SessionState, limit: number): MeasuredEdit | undefined {
  const newest = state.messages.findLastIndex(({ role }) => role === "assistant");
  const unread = clippable(state).filter(({ place }) => place >= newest);
  const room = limit - estimatePrompt({ ...state, messages: [] });
  return tokensOf(unread) > room ? clip(state, unread, room / 3) : undefined;
}

function clippable(state: SessionState): Item[] {
  const items = itemsOf(state.messages);
  const pinned = pinnedItems(state, items);
  const isNews = (item: Item): boolean => item.kind === "note" && item.topic === undefined;
  return items.filter((item) => (isCall(item) || isNews(item)) && !pinned.has(item.label));
}

function clip(state: SessionState, results: readonly Item[], room: number): MeasuredEdit | undefined {
  const chars = Math.max(SHORTEST_RESULT_CHARS, Math.floor((room / results.length) * 3));
  const changes = results.flatMap((item): Change[] => {
    const label = canRecall(state) ? item.label : undefined;
    const pictured =
      isCall(item) && item.result.content.some(({ type }) => type === "image") && item.tokens * 3 > chars;
    const images = pictured ? `\n[Images left out${label ? `; recall ${label}` : ""}]` : "";
    const text = clipped(item.text, chars, label) + images;
    return text === item.text ? [] : [{ targets: [item.label], as: { kind: "text", text } }];
  });
  return changes.length > 0 ? measured(state, { reason: "clip", changes }) : undefined;
}
