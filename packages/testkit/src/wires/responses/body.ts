import * as z from "zod";
import { jsonObject } from "../refusal.ts";

const part = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["input_text", "output_text"]), text: z.string() }),
  z.object({ type: z.literal("input_image"), image_url: z.string().nullish() }),
  z.object({ type: z.enum(["input_file", "refusal"]) }),
]);
const content = z.union([z.string(), z.array(part)]);
const id = z.string().nullish();
const item = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("message").optional(),
    id,
    role: z.enum(["user", "assistant", "system", "developer"]),
    content,
    status: z.string().nullish(),
    phase: z.enum(["commentary", "final_answer"]).nullish(),
  }),
  z.object({ type: z.literal("function_call"), id, call_id: z.string(), name: z.string(), arguments: z.string() }),
  z.object({ type: z.literal("function_call_output"), id, call_id: z.string(), output: content }),
  z.object({
    type: z.literal("reasoning"),
    id,
    summary: z.array(z.object({ type: z.literal("summary_text"), text: z.string() })),
    encrypted_content: z.string().nullish(),
  }),
  z.object({ type: z.enum(["item_reference", "web_search_call"]), id }),
]);
const unchecked = z.unknown().optional();

export const responsesBody = z.object({
  model: z.string().min(1),
  input: z.union([z.string().min(1), z.array(item).min(1)]),
  instructions: z.string().nullish(),
  tools: z
    .array(
      z.object({
        type: z.string(),
        name: z.string().optional(),
        description: z.string().nullish(),
        parameters: jsonObject.nullish(),
      }),
    )
    .optional(),
  max_output_tokens: z.int().min(16).nullish(),
  prompt_cache_key: z.string().max(64).nullish(),
  previous_response_id: z.string().nullish(),
  store: z.boolean().nullish(),
  stream: z.boolean().nullish(),
  temperature: unchecked,
  top_p: unchecked,
});

export type ResponsesBody = z.input<typeof responsesBody>;
export type Item = z.input<typeof item>;
export type Part = z.input<typeof part>;

export function itemsOf({ input }: ResponsesBody): readonly Item[] {
  return typeof input === "string" ? [{ role: "user", content: input }] : input;
}
