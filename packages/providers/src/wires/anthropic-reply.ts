import type {
  ContentBlock,
  Message,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from "@anthropic-ai/sdk/resources/messages";
import type { Json, JsonObject, ModelBlock, StopReason, Usage } from "@cambium/protocol";
import { notAReply } from "../failure.ts";
import type { Decoded, Sink } from "./adapter.ts";
import { asJson, endedEarly, finishCall, tokens } from "./reply.ts";

interface OpenBlock {
  start: ContentBlock;
  text: string;
  signature: string;
  citations: Json[];
}

const STOPS: Record<string, StopReason> = {
  max_tokens: "length",
  model_context_window_exceeded: "length",
  pause_turn: "pause",
  refusal: "refusal",
};

export async function decodeMessage(events: AsyncIterable<RawMessageStreamEvent>, sink: Sink): Promise<Decoded> {
  const open = new Map<number, OpenBlock>();
  let usage: JsonObject = {};
  let reason: string | null = null;
  let stopped = false;
  const count = (reported: object | undefined): void => {
    usage = { ...usage, ...Object.fromEntries(Object.entries(reported ?? {}).filter(([, value]) => value !== null)) };
    sink.rawUsage = usage;
  };

  for await (const event of events) {
    if (event.type === "message_start") count(event.message.usage);
    if (event.type === "content_block_start") open.set(event.index, begin(event.content_block, sink));
    if (event.type === "content_block_delta") extend(open.get(event.index), event.delta, sink);
    if (event.type === "message_delta") {
      reason = event.delta.stop_reason ?? reason;
      count(event.usage);
    }
    stopped = event.type === "message_stop";
    if (stopped) break;
  }
  if (!stopped && reason === null) throw endedEarly();

  const stop = STOPS[reason ?? ""] ?? "end";
  const all = [...open.values()];
  const blocks = all.flatMap((block) => finish(block, all, stop === "length" && block === all.at(-1)));
  return { blocks, stop, usage: usageOf(usage) };
}

export function messageAsEvents(whole: JsonObject): RawMessageStreamEvent[] {
  if (!Array.isArray(whole.content)) throw notAReply();
  const message = whole as unknown as Message;
  return [
    { type: "message_start", message },
    ...message.content.map((content_block, index) => ({ type: "content_block_start", index, content_block })),
    { type: "message_delta", delta: message },
    { type: "message_stop" },
  ] as RawMessageStreamEvent[];
}

function begin(start: ContentBlock, sink: Sink): OpenBlock {
  const text = (start.type === "text" ? start.text : start.type === "thinking" ? start.thinking : "") ?? "";
  if (start.type === "text" || start.type === "thinking") sink.delta(start.type, text);
  const citations = (start.type === "text" && start.citations?.map(asJson)) || [];
  return { start, text, signature: (start.type === "thinking" && start.signature) || "", citations };
}

function extend(block: OpenBlock | undefined, delta: RawContentBlockDelta, sink: Sink): void {
  if (!block) return;
  if (delta.type === "signature_delta") block.signature += delta.signature;
  else if (delta.type === "citations_delta") block.citations.push(asJson(delta.citation));
  else if (delta.type === "input_json_delta") block.text += delta.partial_json;
  else if (delta.type === "text_delta" || delta.type === "thinking_delta") {
    const text = delta.type === "text_delta" ? delta.text : delta.thinking;
    block.text += text;
    sink.delta(delta.type === "text_delta" ? "text" : "thinking", text);
  }
}

function finish({ start, text, signature, citations }: OpenBlock, all: OpenBlock[], cutOff: boolean): ModelBlock[] {
  switch (start.type) {
    case "text":
      return [{ type: "text", text, ...(citations.length > 0 && { data: { anthropic: { citations } } }) }];
    case "thinking":
      // Thinking that was cut off has no signature: it can be shown, but not sent back.
      return [{ type: "thinking", text, ...(signature && { data: { anthropic: { signature } } }) }];
    case "redacted_thinking":
      return [{ type: "thinking", text: "", data: { anthropic: asJson(start) } }];
    case "tool_use":
      return [finishCall({ id: start.id, name: start.name, json: text || inputOf(start) }, cutOff)];
    case "server_tool_use": {
      // A search without its result would draw a 400 from every later request, so the model has to ask again.
      if (!all.some((other) => "tool_use_id" in other.start && other.start.tool_use_id === start.id)) return [];
      const input = finishCall({ ...start, json: text || inputOf(start) }, false).arguments;
      return [{ type: "opaque", data: { anthropic: { ...asJson(start), input } } }];
    }
    default:
      return [{ type: "opaque", data: { anthropic: asJson(start) } }];
  }
}

/** Gateways may put the whole input in the opening event, where Anthropic puts an empty object. */
function inputOf({ input }: { input: unknown }): string {
  const json = JSON.stringify(input ?? {});
  return json === "{}" ? "" : json;
}

function usageOf(raw: JsonObject): Usage {
  const fresh = tokens(raw.input_tokens);
  const read = tokens(raw.cache_read_input_tokens);
  const written = tokens(raw.cache_creation_input_tokens);
  return {
    input_tokens: fresh === null ? null : fresh + (read ?? 0) + (written ?? 0),
    output_tokens: tokens(raw.output_tokens),
    cache_read_tokens: read,
    cache_write_tokens: written,
    cost_usd: null,
  };
}
