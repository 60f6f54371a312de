import type { Content, ReplyBlock } from "./content.ts";
import type { Message } from "./message.ts";
import type { ToolSpec } from "./provider.ts";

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
