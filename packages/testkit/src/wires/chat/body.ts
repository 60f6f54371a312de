import * as z from "zod";
import type { SeenTool } from "../../server/request.ts";
import { jsonObject } from "../refusal.ts";

const cache_control = z.unknown().optional();
const text = z.object({ type: z.literal("text"), text: z.string().min(1, "text must not be empty"), cache_control });
const image = z.object({ type: z.literal("image_url"), image_url: z.object({ url: z.string().min(1) }) });
const textOnly = z.union([z.string(), z.array(text).min(1)]);
const call = z.object({
  id: z.string(),
  type: z.literal("function"),
  function: z.object({ name: z.string(), arguments: z.string() }),
  extra_content: z.object({ google: z.object({ thought_signature: z.string().optional() }).optional() }).optional(),
});
const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "developer"]), content: textOnly }),
  z.object({
    role: z.literal("user"),
    content: z.union([z.string(), z.array(z.discriminatedUnion("type", [text, image])).min(1)]),
  }),
  z.object({
    role: z.literal("assistant"),
    content: textOnly.nullish(),
    reasoning_content: z.string().nullish(),
    tool_calls: z.array(call).min(1, "empty array. Expected an array with minimum length 1").optional(),
  }),
  z.object({ role: z.literal("tool"), tool_call_id: z.string(), content: textOnly }),
]);
const unchecked = z.unknown().optional();

export const functionTool = z.object({
  type: z.literal("function"),
  function: z.object({ name: z.string(), description: z.string().optional(), parameters: jsonObject.optional() }),
});

export const chatBody = z.object({
  model: z.string().min(1),
  messages: z.array(message).min(1),
  tools: z.array(functionTool).min(1, "empty array. Expected an array with minimum length 1").optional(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().optional() }).nullish(),
  tool_choice: unchecked,
  temperature: unchecked,
  top_p: unchecked,
  thinking: unchecked,
  reasoning_effort: unchecked,
});

export type ChatBody = z.input<typeof chatBody>;
export type ChatMessage = z.input<typeof message>;

export function readTool({ function: tool }: z.input<typeof functionTool>): SeenTool {
  return { name: tool.name, description: tool.description ?? "", parameters: tool.parameters ?? { type: "object" } };
}
