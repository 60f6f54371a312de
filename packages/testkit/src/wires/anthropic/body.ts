import * as z from "zod";
import { jsonObject } from "../refusal.ts";

const marker = z.strictObject({ type: z.literal("ephemeral"), ttl: z.enum(["5m", "1h"]).optional() }).nullish();
const text = z.strictObject({
  type: z.literal("text"),
  text: z.string(),
  citations: z.unknown().optional(),
  cache_control: marker,
});
const image = z.strictObject({
  type: z.literal("image"),
  source: z.discriminatedUnion("type", [
    z.strictObject({
      type: z.literal("base64"),
      media_type: z.enum(["image/jpeg", "image/png", "image/gif", "image/webp"]),
      data: z.string().min(1, "image cannot be empty").max(5_242_880, "image exceeds 5 MB maximum"),
    }),
    z.looseObject({ type: z.enum(["url", "file"]) }),
  ]),
  cache_control: marker,
});
const unread = z.object({
  type: z.enum([
    "document",
    "search_result",
    "server_tool_use",
    "web_search_tool_result",
    "web_fetch_tool_result",
    "code_execution_tool_result",
    "bash_code_execution_tool_result",
    "text_editor_code_execution_tool_result",
    "tool_search_tool_result",
    "container_upload",
  ]),
  cache_control: marker,
});
const block = z.discriminatedUnion("type", [
  text,
  image,
  unread,
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal("redacted_thinking"), data: z.string() }),
  z.strictObject({
    type: z.literal("tool_use"),
    id: z.string(),
    name: z.string(),
    input: jsonObject,
    caller: z.unknown().optional(),
    toolset_name: z.string().nullish(),
    cache_control: marker,
  }),
  z.strictObject({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: z.union([z.string(), z.array(z.discriminatedUnion("type", [text, image, unread]))]).optional(),
    is_error: z.boolean().optional(),
    cache_control: marker,
  }),
]);
const unchecked = z.unknown().optional();
const removed = z.never("this parameter is not supported in this API version").optional();

export const messagesBody = z.strictObject({
  model: z.string().min(1),
  max_tokens: z.int().min(1),
  messages: z
    .array(z.strictObject({ role: z.enum(["user", "assistant"]), content: z.union([z.string(), z.array(block)]) }))
    .min(1, "at least one message is required"),
  system: z.union([z.string(), z.array(text)]).optional(),
  tools: z
    .array(
      z.object({
        type: z.string().nullish(),
        name: z.string(),
        description: z.string().optional(),
        input_schema: jsonObject.optional(),
        cache_control: marker,
      }),
    )
    .optional(),
  tool_choice: z.object({ type: z.enum(["auto", "any", "tool", "none"]) }).optional(),
  thinking: z.object({ type: z.string(), budget_tokens: z.int().min(1024).optional() }).optional(),
  output_config: z.object({ effort: z.enum(["low", "medium", "high", "xhigh", "max"]).nullish() }).optional(),
  stream: z.boolean().optional(),
  cache_control: marker,
  temperature: removed,
  top_p: removed,
  top_k: removed,
  container: unchecked,
  diagnostics: unchecked,
  inference_geo: unchecked,
  metadata: unchecked,
  service_tier: unchecked,
  speed: unchecked,
  stop_sequences: unchecked,
});

export type MessagesBody = z.input<typeof messagesBody>;
export type Block = z.input<typeof block>;

/** A string is short for one text block. */
export function blocksOf(content: string | readonly Block[] | undefined): readonly Block[] {
  if (typeof content !== "string") return content ?? [];
  return content ? [{ type: "text", text: content }] : [];
}

/** A block and, for a result, the blocks inside it. */
export function withInner(outer: Block): readonly Block[] {
  return outer.type === "tool_result" ? [outer, ...blocksOf(outer.content)] : [outer];
}

export function markerOf(holder: object): z.input<typeof marker> {
  return "cache_control" in holder ? (holder.cache_control as z.input<typeof marker>) : undefined;
}
