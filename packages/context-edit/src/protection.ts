import type { Label, SessionState } from "@cambium/protocol";
import { hasTopic, type Item, isCall, TOPICS } from "./items.ts";

/** The labels that a person has pinned. */
export const PINS_FACT = "context_pins";

/** By label, why an item must stay, as the end of a sentence. */
export type Protection = Map<Label, string>;

export function userPins(state: SessionState, items: readonly Item[]): Label[] {
  const fact = state.facts[PINS_FACT];
  const number = (label: Label): number => Number(label.slice(1));
  return (Array.isArray(fact) ? fact.map(String) : []).flatMap((pin) => {
    // Prose that an edit has joined to the reply before it lives on under that reply's label.
    const holder = pin.startsWith("m")
      ? items.findLast(({ kind, label }) => kind === "prose" && number(label) <= number(pin))
      : items.find(({ label }) => label === pin);
    return holder ? [holder.label] : [];
  });
}

/** What outlives even a summary: the pins of people and of tools, and the working note. */
export function pinnedItems(state: SessionState, items: readonly Item[]): Protection {
  const newest = new Map<string, Label>();
  for (const item of items) {
    if (item.kind === "note" && item.pinned) newest.set(item.label, item.label);
    if (!isCall(item) || !item.result.pinned) continue;
    const { pinned } = item.result;
    newest.set(pinned === true ? item.call.name + JSON.stringify(item.call.arguments) : pinned, item.label);
  }
  return new Map([
    ...[...newest.values()].map((label) => [label, "is pinned"] as const),
    ...items
      .filter((item) => hasTopic(item, TOPICS.working))
      .map(({ label }) => [label, "is the working note"] as const),
    ...userPins(state, items).map((label) => [label, "is pinned by the user"] as const),
  ]);
}

export interface Guard {
  retainTurns: number;
  /** Human messages before the latest may go. */
  retireHumans?: boolean;
  keepFailure?: boolean;
}

/** What neither folding nor a model may touch. */
export function protectionOf(state: SessionState, items: readonly Item[], guard: Guard): Protection {
  const protection: Protection = new Map();
  const humans = items.filter(({ kind }) => kind === "human");
  const retainedFrom = guard.retainTurns > 0 ? (humans.at(-guard.retainTurns - 1)?.place ?? 0) : Infinity;
  const newest = state.messages.findLastIndex(({ role }) => role === "assistant");
  for (const item of items) {
    if (item.place === newest) protection.set(item.label, "belongs to the newest batch");
    else if (item === humans.at(-1)) protection.set(item.label, "is the latest human message");
    else if (item.kind === "human" && !guard.retireHumans) protection.set(item.label, "is a human message");
    else if (item.place >= retainedFrom) protection.set(item.label, "is in a turn that retain_turns keeps");
  }
  const failure = guard.keepFailure && items.findLast((item) => isCall(item) && item.result.outcome === "error");
  if (failure) protection.set(failure.label, "is the latest failure");
  return new Map([...protection, ...pinnedItems(state, items)]);
}
