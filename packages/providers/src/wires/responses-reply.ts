import type { JsonObject, ModelBlock, StopReason } from "@cambium/protocol";
import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import { failureOf, notAReply } from "../failure.ts";
import type { Decoded, Sink } from "./adapter.ts";
import { asJson, endedEarly, finishCall, tokens } from "./reply.ts";

interface Slot {
  item: ResponseOutputItem;
  done: boolean;
  /** What the deltas added up to, for an item that is never finished. */
  streamed: string;
}

export async function decodeResponse(events: AsyncIterable<ResponseStreamEvent>, sink: Sink): Promise<Decoded> {
  const slots: Slot[] = [];
  const byIndex = new Map<number, Slot>();
  let shown = false;
  // llama.cpp gives no `output_index`, and Copilot changes an item's id from event to event.
  const find = (index: number | undefined, id: string | undefined): Slot | undefined =>
    index === undefined ? slots.findLast(({ item }) => !id || idsOf(item).includes(id)) : byIndex.get(index);

  for await (const event of events) {
    switch (event.type) {
      case "response.output_item.added":
      case "response.output_item.done": {
        const done = event.type === "response.output_item.done";
        const known = done ? find(event.output_index, idsOf(event.item).at(-1)) : undefined;
        const slot = Object.assign(known ?? { streamed: "" }, { item: event.item, done });
        if (!known) slots.push(slot);
        byIndex.set(event.output_index, slot);
        break;
      }
      case "response.output_text.delta":
      case "response.refusal.delta":
      case "response.function_call_arguments.delta": {
        const slot = find(event.output_index, event.item_id);
        if (slot) slot.streamed += event.delta;
        shown = true;
        if (event.type !== "response.function_call_arguments.delta") sink.delta("text", event.delta);
        break;
      }
      case "response.reasoning_summary_part.added":
        if (event.summary_index > 0) sink.delta("thinking", "\n\n");
        break;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        sink.delta("thinking", event.delta);
        break;
      case "error":
        throw failureOf(event);
      case "response.failed":
      case "response.completed":
      case "response.incomplete":
        if (event.response.usage) sink.rawUsage = asJson(event.response.usage);
        if (event.type === "response.failed") throw failureOf(event.response.error);
        if (slots.length > 0) return finish(slots, event.response, event.type === "response.incomplete");
        return finishUnstreamed(event.response, event.type === "response.incomplete", shown ? undefined : sink);
    }
  }
  throw endedEarly();
}

export function responseAsEvents(response: JsonObject): ResponseStreamEvent[] {
  if (!Array.isArray(response.output)) throw notAReply();
  return [{ type: "response.completed", response } as unknown as ResponseStreamEvent];
}

function idsOf(item: ResponseOutputItem): string[] {
  return [item.id, item.type === "function_call" ? item.call_id : undefined].flatMap((id) => id || []);
}

/** Some gateways give the items only in the last event. */
function finishUnstreamed(response: Response, incomplete: boolean, sink: Sink | undefined): Decoded {
  const slots = (response.output ?? []).map((item) => ({ item, done: true, streamed: "" }));
  const decoded = finish(slots, response, incomplete);
  for (const block of decoded.blocks) {
    if (block.type === "text" || block.type === "thinking") sink?.delta(block.type, block.text);
  }
  return decoded;
}

function finish(slots: Slot[], response: Response, incomplete: boolean): Decoded {
  const refused =
    response.incomplete_details?.reason === "content_filter" ||
    slots.some(({ item }) => item.type === "message" && item.content?.some((part) => part.type === "refusal"));
  const stop: StopReason = refused ? "refusal" : incomplete || response.status === "incomplete" ? "length" : "end";
  const { usage } = response;
  return {
    blocks: slots.flatMap((slot) => blocksOf(slot, stop === "length" && slot === slots.at(-1))),
    stop,
    usage: {
      input_tokens: tokens(usage?.input_tokens),
      output_tokens: tokens(usage?.output_tokens),
      cache_read_tokens: tokens(usage?.input_tokens_details?.cached_tokens),
      cache_write_tokens: tokens(usage?.input_tokens_details?.cache_write_tokens),
      cost_usd: null,
    },
  };
}

function blocksOf({ item, done, streamed }: Slot, cutOff: boolean): ModelBlock[] {
  switch (item.type) {
    case "message": {
      const text = (item.content ?? []).map((part) => (part.type === "refusal" ? part.refusal : part.text)).join("");
      const data = { responses: { id: item.id, ...(item.phase && { phase: item.phase }) } };
      return [{ type: "text", text: text || streamed, data }];
    }
    case "function_call": {
      const data = item.id ? { responses: { id: item.id } } : undefined;
      return [finishCall({ id: item.call_id, name: item.name, json: item.arguments || streamed, data }, cutOff)];
    }
    case "reasoning": {
      const text = (item.summary?.length ? item.summary : (item.content ?? [])).map((part) => part.text).join("\n\n");
      // Nothing is stored at the provider, so an item is worth sending back only if it carries its whole content.
      const whole = done && Boolean(item.encrypted_content || item.content?.length);
      return [{ type: "thinking", text, ...(whole && { data: { responses: asJson(item) } }) }];
    }
    default:
      return done ? [{ type: "opaque", data: { responses: asJson(item) } }] : [];
  }
}
