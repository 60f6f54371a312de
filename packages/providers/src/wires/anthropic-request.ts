import type { CacheControlEphemeral, MessageCreateParamsStreaming } from "@anthropic-ai/sdk/resources/messages";
import type { Plan } from "./adapter.ts";
import { isBlank, toBody } from "./body.ts";
import type { Part } from "./parts.ts";
import { type Dialect, encodeMessages, type WireBlock } from "./transcript.ts";

/** The API takes 5 MB of base64 in one image. */
const LARGEST_IMAGE = 5 * 2 ** 20;
const SMALLEST_THINKING_BUDGET = 1024;
const END_OF_USER_MESSAGE = "}]}";

const dialect: Dialect = {
  wire: "anthropic",
  legalId: /^[\w-]{1,64}$/,
  user: (parts) => [{ role: "user", content: parts.map(contentOf) }],
  step(blocks) {
    const results = blocks
      .filter((block) => block.type === "call")
      .map(({ id, result, failed }) => ({
        type: "tool_result",
        tool_use_id: id,
        ...(failed && { is_error: true }),
        content: result.map(contentOf),
      }));
    const reply = { role: "assistant", content: blocks.map(blockOf) };
    return results.length > 0 ? [reply, { role: "user", content: results }] : [reply];
  },
};

export async function encodeRequest(plan: Plan): Promise<Buffer> {
  const cache_control: CacheControlEphemeral = { type: "ephemeral", ...(plan.cacheTtl === "1h" && { ttl: "1h" }) };
  const caches = !plan.refusedFields.has("cache_control");
  const runs = await encodeMessages(plan, dialect);
  // A marker finds an earlier entry only within 20 blocks, so the end of the previous request is marked as well.
  const previous = plan.messages.findLastIndex((message) => message.role === "assistant") - 1;
  const marked = caches ? [runs.findLastIndex((run) => run.length > 0), previous] : [];
  const text = `,"cache_control":${JSON.stringify(cache_control)}`;
  const markers = [...new Set(marked)]
    .filter((index) => runs[index]?.length && (index !== previous || endsWithUserMessage(plan, index)))
    .map((part) => ({ part, back: END_OF_USER_MESSAGE.length, text }));

  const tools = [
    ...plan.tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
    ...(plan.search ? [{ type: "web_search_20250305", name: "web_search" }] : []),
  ];
  const fields = {
    model: plan.model.model,
    stream: true,
    max_tokens: plan.maxTokens,
    thinking: thinkingOf(plan),
    output_config: plan.effort ? { effort: plan.effort } : undefined,
    tools: tools.length > 0 ? tools : undefined,
    system: isBlank(plan.system) ? undefined : [{ type: "text", text: plan.system, ...(caches && { cache_control }) }],
  } satisfies Partial<Record<keyof MessageCreateParamsStreaming, unknown>>;
  return toBody(fields, plan.refusedFields, "messages", runs, markers);
}

function thinkingOf({ thinking, traits, maxTokens = 0 }: Plan): object | undefined {
  const type = thinking ?? (traits.reasoning ? "adaptive" : undefined);
  // Without `display`, what the model says between calls arrives as empty thinking.
  if (type === "adaptive") return { type, display: "summarized" };
  if (type !== "enabled") return type ? { type } : undefined;
  const budget_tokens = Math.floor(maxTokens / 2);
  return budget_tokens >= SMALLEST_THINKING_BUDGET ? { type, budget_tokens } : undefined;
}

function endsWithUserMessage({ messages }: Plan, index: number): boolean {
  const message = messages[index];
  return message?.role === "user" || message?.blocks.some((block) => block.type === "call") === true;
}

function contentOf(part: Part): object {
  if (part.type === "text") return part;
  if (part.base64.length > LARGEST_IMAGE) return { type: "text", text: "[An image was left out: it is over 5 MB.]" };
  return { type: "image", source: { type: "base64", media_type: part.mediaType, data: part.base64 } };
}

function blockOf(block: WireBlock): object {
  switch (block.type) {
    case "text":
      return { type: "text", text: block.text, ...block.data };
    case "call":
      return { type: "tool_use", id: block.id, name: block.name, input: block.arguments };
    case "thinking":
      return block.data?.type === "redacted_thinking"
        ? block.data
        : { type: "thinking", thinking: block.text, ...block.data };
    case "opaque":
      return block.data ?? {};
  }
}
