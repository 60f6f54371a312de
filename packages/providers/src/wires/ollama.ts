import { isJsonObject, type Json, type JsonObject, type ModelBlock, UNKNOWN_USAGE } from "@cambium/protocol";
import { failureOf } from "../failure.ts";
import type { Traits } from "../models/table.ts";
import type { Exchange } from "../transport/exchange.ts";
import type { Adapter, Decoded, Plan, Sink } from "./adapter.ts";
import { isBlank, toBody, toItems } from "./body.ts";
import { readCatalogue } from "./catalogue.ts";
import { imagesIn, type Part, textIn } from "./parts.ts";
import { endedEarly, finishCall, type RawCall, tokens } from "./reply.ts";
import { type Dialect, encodeMessages, proseIn } from "./transcript.ts";

interface Line {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: Json } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
  error?: Json;
}

const dialect: Dialect = {
  wire: "ollama",
  legalId: /^[\w.:-]{1,64}$/,
  user: (parts) => [{ role: "user", ...contentOf(parts) }],
  step(blocks) {
    const calls = blocks.filter((block) => block.type === "call");
    const thinking = blocks.flatMap((block) => (block.type === "thinking" ? [block.text] : [])).join("");
    const tool_calls = calls.map(({ id, name, arguments: input }) => ({ id, function: { name, arguments: input } }));
    return [
      { role: "assistant", content: proseIn(blocks), ...(thinking && { thinking }), ...(calls[0] && { tool_calls }) },
      ...calls.map(({ id, name, result }) => ({
        role: "tool",
        tool_call_id: id,
        tool_name: name,
        ...contentOf(result),
      })),
    ];
  },
};

function contentOf(parts: Part[]): object {
  const images = imagesIn(parts).map(({ base64 }) => base64);
  return { content: textIn(parts), ...(images.length > 0 && { images }) };
}

async function encode(plan: Plan): Promise<Buffer> {
  const fields = {
    model: plan.model.model,
    stream: true,
    // Left to itself Ollama uses 4,096 tokens of any window, and silently drops what does not fit.
    options: { num_ctx: plan.traits.context_window, num_predict: plan.maxTokens, temperature: plan.temperature },
    truncate: false,
    think: plan.traits.reasoning === false ? undefined : plan.effort === "none" ? false : plan.effort,
    tools: plan.tools.length > 0 ? plan.tools.map((tool) => ({ type: "function", function: tool })) : undefined,
  };
  const system = toItems(isBlank(plan.system) ? [] : [{ role: "system", content: plan.system }]);
  return toBody(fields, plan.refusedFields, "messages", [system, ...(await encodeMessages(plan, dialect))]);
}

async function* linesOf(body: AsyncIterable<Uint8Array>): AsyncGenerator<Line> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of body) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (!isBlank(line)) yield JSON.parse(line);
  }
  if (!isBlank(rest)) yield JSON.parse(rest);
}

async function send(body: Buffer, exchange: Exchange, sink: Sink): Promise<Decoded> {
  const said = { thinking: "", text: "" };
  const calls: RawCall[] = [];
  for await (const line of linesOf((await exchange.request(exchange.urlOf("/api/chat"), body)).body)) {
    if (line.error) throw failureOf(line);
    const { thinking = "", content: text = "", tool_calls } = line.message ?? {};
    said.thinking += thinking;
    said.text += text;
    sink.delta("thinking", thinking);
    sink.delta("text", text);
    for (const { id = "", function: made } of tool_calls ?? []) {
      calls.push({ id, name: made.name, json: JSON.stringify(made.arguments ?? {}) });
    }
    if (!line.done) continue;
    const { prompt_eval_count, eval_count } = line;
    sink.rawUsage = { prompt_eval_count, eval_count };
    const blocks: ModelBlock[] = [];
    if (said.thinking) blocks.push({ type: "thinking", text: said.thinking, data: { ollama: {} } });
    if (said.text) blocks.push({ type: "text", text: said.text });
    return {
      blocks: [...blocks, ...calls.map((call) => finishCall(call, false))],
      stop: line.done_reason === "length" ? "length" : "end",
      usage: { ...UNKNOWN_USAGE, input_tokens: tokens(prompt_eval_count), output_tokens: tokens(eval_count) },
    };
  }
  throw endedEarly();
}

async function discover(model: string, exchange: Exchange): Promise<Traits> {
  const question = Buffer.from(JSON.stringify({ model }));
  const shown = await (await exchange.request(exchange.urlOf("/api/show"), question)).json();
  const { model_info: info, capabilities: can }: JsonObject = isJsonObject(shown) ? shown : {};
  const facts = isJsonObject(info) ? info : {};
  const key = Object.keys(facts).find((name) => /^[^.]+\.context_length$/.test(name));
  const window = tokens(key && facts[key]);
  return {
    ...(window && { context_window: window }),
    ...(Array.isArray(can) && { images: can.includes("vision"), reasoning: can.includes("thinking") }),
  };
}

export const adapter: Adapter = {
  encode,
  send,
  discover,
  list: async (exchange) => readCatalogue(await (await exchange.request(exchange.urlOf("/api/tags"))).json()),
};
