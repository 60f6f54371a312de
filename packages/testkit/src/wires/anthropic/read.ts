import type { Segment } from "../../server/prefix.ts";
import { joinText, type Prompt, type SeenMessage, seenMessage } from "../../server/request.ts";
import { type Block, blocksOf, type MessagesBody, markerOf, withInner } from "./body.ts";

export function readPrompt(body: MessagesBody): Prompt {
  return {
    model: body.model,
    stream: body.stream ?? false,
    maxTokens: body.max_tokens,
    system: textOf(blocksOf(body.system)),
    tools: (body.tools ?? []).flatMap(({ name, description = "", input_schema }) =>
      input_schema ? [{ name, description, parameters: input_schema }] : [],
    ),
    messages: body.messages.flatMap(({ role, content }) => readMessage(role, blocksOf(content))),
  };
}

function readMessage(role: "user" | "assistant", blocks: readonly Block[]): SeenMessage[] {
  const results = blocks
    .filter((block) => block.type === "tool_result")
    .map(({ tool_use_id, content }) =>
      seenMessage("tool", { callId: tool_use_id, text: textOf(blocksOf(content)), images: images(blocksOf(content)) }),
    );
  if (results.length === blocks.length) return results;
  const rest = seenMessage(role, {
    text: textOf(blocks),
    images: images(blocks),
    thinking: blocks.flatMap((block) => (block.type === "thinking" ? [block.thinking] : [])),
    calls: blocks
      .filter((block) => block.type === "tool_use")
      .map(({ id, name, input }) => ({ id, name, arguments: input })),
  });
  return [...results, rest];
}

/** In the order in which the service reads a prompt: tools, system, messages. */
export function readSegments(body: MessagesBody): Segment[] {
  const segments = [
    ...(body.tools ?? []).map((tool, index): Segment => {
      const json = JSON.stringify({ ...tool, cache_control: undefined });
      return { path: `tools.${index}`, json, text: json, breakpoint: Boolean(tool.cache_control) };
    }),
    ...blocksOf(body.system).map((block, index) => segmentOf(`system.${index}`, "system", block)),
    ...body.messages.flatMap(({ role, content }, at) =>
      blocksOf(content).map((block, index) => segmentOf(`messages.${at}.content.${index}`, role, block)),
    ),
  ];
  const last = segments.at(-1);
  if (last && body.cache_control) last.breakpoint = true;
  return segments;
}

function segmentOf(path: string, role: string, block: Block): Segment {
  const all = withInner(block);
  return {
    path,
    json: JSON.stringify([role, unmarked(block)]),
    text: all.map(chargedText).join(""),
    images: images(all),
    breakpoint: all.some(markerOf),
  };
}

function unmarked(block: Block): object {
  const inner = block.type === "tool_result" ? { content: blocksOf(block.content).map(unmarked) } : {};
  return { ...block, ...inner, cache_control: undefined };
}

function chargedText(block: Block): string {
  if (block.type === "text") return block.text;
  if (block.type === "thinking") return block.thinking;
  if (block.type === "tool_use") return block.name + JSON.stringify(block.input);
  return block.type === "image" || block.type === "tool_result" ? "" : JSON.stringify(block);
}

function textOf(blocks: readonly Block[]): string {
  return joinText(blocks.filter((block) => block.type === "text"));
}

function images(blocks: readonly Block[]): number {
  return blocks.filter(({ type }) => type === "image").length;
}
