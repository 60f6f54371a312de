import { OpenAI } from "openai/client";
import type { Adapter, Plan } from "./adapter.ts";
import { isBlank, toBody, toItems, toJson } from "./body.ts";
import { completionAsChunks, decodeCompletion } from "./chat-reply.ts";
import { eventsOf, modelsOf, optionsFor } from "./client.ts";
import { dataUrl, imagesIn, type Part, textIn } from "./parts.ts";
import { type Dialect, encodeMessages, proseIn, replyToResults, type WireBlock, type WireCall } from "./transcript.ts";

/** Google's documented stand-in for the signature of a call that has none, such as another model's. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

const dialect: Dialect = {
  wire: "chat",
  // Kimi's own ids look like `functions.read:0`; OpenAI takes 40 characters.
  legalId: /^[\w.:-]{1,40}$/,
  user: (parts) => [{ role: "user", content: imagesIn(parts).length > 0 ? parts.map(contentOf) : textIn(parts) }],
  step(blocks, plan) {
    const calls = blocks.filter((block) => block.type === "call");
    const { signedCalls, staleSignatures } = plan.traits;
    const unsigned = calls.find((call, index) => (call.data ? staleSignatures : signedCalls && index === 0));
    const reply = {
      role: "assistant",
      content: proseIn(blocks) || null,
      ...reasoningOf(blocks, plan),
      tool_calls: calls.length > 0 ? calls.map((call) => callOf(call, call === unsigned)) : undefined,
    };
    const results = calls.map(({ id, result }) => ({ role: "tool", tool_call_id: id, content: textIn(result) }));
    // A tool message holds only text, so its images follow in a user message.
    const images = calls.flatMap(({ id, result }): Part[] =>
      imagesIn(result).length > 0
        ? [{ type: "text", text: `Images returned by call ${id}:` }, ...imagesIn(result)]
        : [],
    );
    return [
      reply,
      ...results,
      ...(images.length > 0 ? [...replyToResults(dialect, plan), ...dialect.user(images)] : []),
    ];
  },
};

function contentOf(part: Part): object {
  return part.type === "text" ? part : { type: "image_url", image_url: { url: dataUrl(part) } };
}

function callOf({ id, name, arguments: input, data }: WireCall, unsigned: boolean): object {
  const extra_content = unsigned ? UNSIGNED : data?.extra_content;
  return { id, type: "function", function: { name, arguments: toJson(input) }, extra_content };
}

function reasoningOf(blocks: WireBlock[], { traits }: Plan): object {
  if (traits.echo_reasoning === "never") return {};
  const thinking = blocks.find((block) => block.type === "thinking");
  const text = thinking?.type === "thinking" && thinking.data?.field === "reasoning_content" ? thinking.text : "";
  return {
    // Moonshot demands the field even of a reply that has none, and counts an empty one as missing.
    reasoning_content: text || (traits.echo_reasoning === "always" ? " " : undefined),
    reasoning_details: thinking?.data?.details,
  };
}

async function encode(plan: Plan): Promise<Buffer> {
  const { traits, effort, search } = plan;
  const fields = {
    model: plan.model.model,
    stream: true,
    stream_options: { include_usage: true },
    [traits.max_tokens_field ?? "max_tokens"]: plan.maxTokens,
    temperature: plan.temperature,
    ...(effort && (traits.nestedEffort ? { reasoning: { effort } } : { reasoning_effort: effort })),
    prompt_cache_key: traits.cacheKey ? plan.session.slice(0, 64) : undefined,
    cache_control: traits.cacheControl ? { type: "ephemeral" } : undefined,
    ...(search && (traits.search === "plugin" ? { plugins: [{ id: "web" }] } : { web_search_options: {} })),
    tools: plan.tools.length > 0 ? plan.tools.map((tool) => ({ type: "function", function: tool })) : undefined,
  };
  const system = toItems(isBlank(plan.system) ? [] : [{ role: "system", content: plan.system }]);
  return toBody(fields, plan.refusedFields, "messages", [system, ...(await encodeMessages(plan, dialect))]);
}

export const adapter: Adapter = {
  encode,
  send: (body, exchange, sink) =>
    decodeCompletion(
      eventsOf(new OpenAI(optionsFor(exchange)), exchange, "/chat/completions", body, completionAsChunks),
      sink,
      () => exchange.sawDone,
    ),
  list: (exchange) => modelsOf(new OpenAI(optionsFor(exchange)), exchange, "/models"),
};
