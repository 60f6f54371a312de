import type { SessionContext } from "@cambium/protocol";
import { hasTopic, type Item, itemsOf, TOPICS, titleOf } from "../items.ts";
import type { Policy } from "../policy.ts";
import { type Protection, protectionOf } from "../protection.ts";
import { tokensText } from "../wording.ts";

const LISTED = 60;

/** The context as a model may edit it. */
export interface Surface {
  items: Item[];
  protection: Protection;
  editable: Item[];
}

export function surfaceOf({ state }: SessionContext, policy: Policy): Surface {
  const items = itemsOf(state.messages);
  const protection = protectionOf(state, items, {
    retainTurns: policy.retain_turns,
    retireHumans: policy.enabled && policy.vault !== undefined,
    keepFailure: policy.pruner.by === "model",
  });
  const editable = items.filter((item) => !protection.has(item.label) && !hasTopic(item, TOPICS.reminder));
  return { items, protection, editable };
}

/** Replies and human messages are replayed unaltered, so this list is how a model learns their ids. */
export function inventory({ editable }: Surface): string {
  if (editable.length === 0) return "Nothing can be edited yet.";
  const humans = editable.filter(({ kind }) => kind === "human").slice(0, LISTED / 2);
  const largest = editable.toSorted((a, b) => b.tokens - a.tokens).slice(0, LISTED - humans.length);
  const shown = new Set([...humans, ...largest]);
  const rest = editable.length - shown.size;
  return [
    "Editable, oldest first (id, tokens, what):",
    ...editable
      .filter((item) => shown.has(item))
      .map((item) => `${item.label} ${tokensText(item.tokens)} ${titleOf(item)}`),
    ...(rest > 0 ? [`And ${rest} smaller ones, which a range such as m1-m9 takes in.`] : []),
    ...(humans.length > 0
      ? [
          "A human message (uN) can be dropped, with its replies, once its topic is closed. It is filed in the vault first.",
        ]
      : []),
  ].join("\n");
}
