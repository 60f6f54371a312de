import { OpenAI } from "openai/client";
import type { ResponseCreateParamsStreaming } from "openai/resources/responses/responses";
import type { Adapter, Plan } from "./adapter.ts";
import { isBlank, toBody, toJson } from "./body.ts";
import { eventsOf, modelsOf, optionsFor } from "./client.ts";
import { dataUrl, imagesIn, type Part, textIn } from "./parts.ts";
import { decodeResponse, responseAsEvents } from "./responses-reply.ts";
import { type Dialect, encodeMessages, type WireBlock } from "./transcript.ts";

const dialect: Dialect = {
  wire: "responses",
  legalId: /^[\w-]{1,64}$/,
  user: (parts) => [{ role: "user", content: parts.map(contentOf) }],
  step(blocks) {
    // An item's id ties it to the reasoning before it. Sent without that reasoning, it draws a 400.
    const reasoned = blocks.some((block) => block.type === "thinking");
    const outputs = blocks
      .filter((block) => block.type === "call")
      .map(({ id, result }) => ({
        type: "function_call_output",
        call_id: id,
        output: imagesIn(result).length > 0 ? result.map(contentOf) : textIn(result),
      }));
    return [...blocks.flatMap((block) => itemsOf(block, reasoned)), ...outputs];
  },
};

function contentOf(part: Part): object {
  if (part.type === "text") return { type: "input_text", text: part.text };
  return { type: "input_image", image_url: dataUrl(part), detail: "auto" };
}

function itemsOf(block: WireBlock, reasoned: boolean): object[] {
  const id = reasoned ? block.data?.id : undefined;
  if (block.type === "call") {
    return [{ type: "function_call", id, call_id: block.id, name: block.name, arguments: toJson(block.arguments) }];
  }
  if (block.type !== "text") return reasoned && block.data ? [block.data] : [];
  const content = [{ type: "output_text", text: block.text, annotations: [] }];
  return [{ type: "message", role: "assistant", id, status: "completed", phase: block.data?.phase, content }];
}

async function encode(plan: Plan): Promise<Buffer> {
  const tools = [
    // Left unsaid, `strict` is true here, and makes the model fill in every optional argument.
    ...plan.tools.map((tool) => ({ type: "function", ...tool, strict: false })),
    ...(plan.search ? [{ type: "web_search" }] : []),
  ];
  const summary = plan.traits.reasoning && !plan.refusedFields.has("summary") ? "auto" : undefined;
  const fields = {
    model: plan.model.model,
    stream: true,
    store: false,
    include: plan.traits.reasoning === false ? undefined : ["reasoning.encrypted_content"],
    prompt_cache_key: plan.session.slice(0, 64),
    max_output_tokens: plan.maxTokens,
    temperature: plan.temperature,
    reasoning: plan.effort || summary ? { effort: plan.effort, summary } : undefined,
    tools: tools.length > 0 ? tools : undefined,
    instructions: isBlank(plan.system) ? undefined : plan.system,
  } satisfies Partial<Record<keyof ResponseCreateParamsStreaming, unknown>>;
  return toBody(fields, plan.refusedFields, "input", await encodeMessages(plan, dialect));
}

export const adapter: Adapter = {
  encode,
  send: (body, exchange, sink) =>
    decodeResponse(eventsOf(new OpenAI(optionsFor(exchange)), exchange, "/responses", body, responseAsEvents), sink),
  list: (exchange) => modelsOf(new OpenAI(optionsFor(exchange)), exchange, "/models"),
};
