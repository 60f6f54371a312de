import type { Content, ReplyBlock } from "./content.ts";
import type { Message } from "./message.ts";
import type { ModelInfo, ToolSpec } from "./provider.ts";
import type { SessionState } from "./state.ts";

const IMAGE_TOKENS = 1600;
const FRAMING_TOKENS = 4;
const sizes = new WeakMap<object, number>();

/** A tokenizer-free estimate: four bytes of UTF-8 to a token. */
export function estimateText(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}

export function estimateBlocks(blocks: readonly (Content | ReplyBlock)[]): number {
  return blocks.reduce((sum, block) => sum + FRAMING_TOKENS + estimateBlock(block), 0);
}

export function estimateMessage(message: Message): number {
  return cached(message, () =>
    message.role === "user"
      ? estimateBlocks(message.content)
      : estimateBlocks([...message.blocks, ...Object.values(message.results).flatMap((result) => result.content)]),
  );
}

export function estimatePrompt(prompt: {
  system: string;
  tools: readonly ToolSpec[];
  messages: readonly Message[];
}): number {
  const fixed = estimateText(prompt.system) + cached(prompt.tools, () => estimateText(JSON.stringify(prompt.tools)));
  return prompt.messages.reduce((sum, message) => sum + estimateMessage(message), fixed);
}

/** The size of the next prompt: the provider's count of the last one plus what has come since, or else the estimate. */
export function promptTokens(state: SessionState): number {
  const estimate = estimatePrompt(state);
  const counted = state.lastReply?.promptTokens;
  if (!counted) return estimate;
  const since = state.messages.slice(state.messages.findLastIndex(({ role }) => role === "assistant"));
  // A server that silently cuts a prompt counts only what it kept.
  return Math.max(
    estimate,
    since.reduce((sum, message) => sum + estimateMessage(message), counted),
  );
}

export type ContextLevels = Record<"context_warn_pct" | "context_high_pct" | "context_crit_pct", number>;

export interface ContextFill {
  tokens: number;
  /** The most that a prompt may take, and how much of that is used; `null` when the model's window is unknown. */
  limit: number | null;
  percent: number | null;
  level: "ok" | "warn" | "high" | "critical";
}

/** How full the window is. Cheap enough for every redraw of a status line. */
export function contextFill(state: SessionState, model: ModelInfo | undefined, levels: ContextLevels): ContextFill {
  const tokens = promptTokens(state);
  const limit = model?.maxInputTokens ?? model?.window ?? null;
  if (limit === null) return { tokens, limit, percent: null, level: "ok" };
  const percent = Math.floor((tokens / limit) * 100);
  const fill = { tokens, limit, percent };
  if (percent >= levels.context_crit_pct) return { ...fill, level: "critical" };
  if (percent >= levels.context_high_pct) return { ...fill, level: "high" };
  return { ...fill, level: percent >= levels.context_warn_pct ? "warn" : "ok" };
}

function estimateBlock(block: Content | ReplyBlock): number {
  switch (block.type) {
    case "text":
    case "thinking":
      return estimateText(block.text);
    case "image":
      return IMAGE_TOKENS;
    case "call":
      return estimateText(block.name + JSON.stringify(block.arguments));
    case "opaque":
      return estimateText(JSON.stringify(block.data));
  }
}

function cached(key: object, measure: () => number): number {
  const size = sizes.get(key) ?? measure();
  sizes.set(key, size);
  return size;
}
