import type { JsonObject } from "@cambium/protocol";
import { fingerprint } from "../../server/prefix.ts";
import { type Answer, fragments, type Rendering } from "../format.ts";
import type { ResponsesBody } from "./body.ts";

const INCOMPLETE: Partial<Record<Answer["stop"], string>> = {
  length: "max_output_tokens",
  window: "max_output_tokens",
};
/** Ends the id of the item that follows reasoning, so that the tie between them can be checked without state. */
const TIED = "_reasoned";

interface StreamedItem {
  added: JsonObject;
  events: (JsonObject & { type: string })[];
  done: JsonObject & { id: string };
}

export function encrypt(reasoningId: string): string {
  return `gAAAA${fingerprint(reasoningId)}${fingerprint(`${reasoningId}:end`)}`;
}

export function reasoningIdFor(itemId: string): string | undefined {
  return itemId.endsWith(TIED) ? itemId.slice(0, -TIED.length).replace(/^[a-z]+/, "rs") : undefined;
}

export function renderResponse({ model }: ResponsesBody, answer: Answer): Rendering {
  const items = [...streamedItems(answer)];
  const reason = INCOMPLETE[answer.stop];
  const status = reason ? "incomplete" : "completed";
  const created_at = Math.floor(Date.now() / 1000);
  const opening = { id: `resp_${answer.serial}`, object: "response", created_at, model, error: null };
  const pending = { ...opening, status: "in_progress", output: [], usage: null };
  const { usage } = answer;
  const whole = {
    ...opening,
    status,
    incomplete_details: reason ? { reason } : null,
    output: items.map(({ done }) => done),
    usage: usage && {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.input + usage.output,
    },
  };
  const events = [
    { type: "response.created", response: pending },
    { type: "response.in_progress", response: pending },
    ...items.flatMap(({ added, events: inner, done }, output_index) => [
      { type: "response.output_item.added", output_index, item: added },
      ...inner.map((event) => ({ ...event, output_index, item_id: done.id })),
      { type: "response.output_item.done", output_index, item: done },
    ]),
    { type: `response.${status}`, response: whole },
  ];
  const frames = events.map((event, sequence_number) => ({
    data: { ...event, sequence_number },
    content: event.type.endsWith(".delta"),
  }));
  return { frames, whole };
}

function* streamedItems(answer: Answer): Generator<StreamedItem> {
  const { serial, thinking, text, calls } = answer;
  const suffix = (position: number): string => serial + (position === 0 && thinking !== undefined ? TIED : position);
  const status = (last: boolean): string => (last && INCOMPLETE[answer.stop] ? "incomplete" : "completed");
  if (thinking !== undefined) yield reasoningItem(`rs_${serial}`, thinking);
  const speaks = text !== undefined || answer.stop === "refusal";
  if (speaks) yield messageItem(`msg_${suffix(0)}`, status(calls.length === 0), answer);
  for (const [index, { id, name, json }] of calls.entries()) {
    const call_id = id ?? `call_${serial}${index}`;
    const item = { type: "function_call", id: `fc_${suffix(index + Number(speaks))}`, call_id, name };
    yield {
      added: { ...item, status: "in_progress", arguments: "" },
      events: [
        ...fragments(json).map((delta) => ({ type: "response.function_call_arguments.delta", delta })),
        { type: "response.function_call_arguments.done", name, arguments: json },
      ],
      done: { ...item, status: status(index === calls.length - 1), arguments: json },
    };
  }
}

function reasoningItem(id: string, text: string): StreamedItem {
  const part = { type: "summary_text", text };
  const events = [
    { type: "response.reasoning_summary_part.added", part: { ...part, text: "" } },
    ...fragments(text).map((delta) => ({ type: "response.reasoning_summary_text.delta", delta })),
    { type: "response.reasoning_summary_text.done", text },
    { type: "response.reasoning_summary_part.done", part },
  ];
  return {
    // As on the real service, only the `done` copy of the encrypted content is whole.
    added: { type: "reasoning", id, summary: [], encrypted_content: encrypt(id).slice(0, 20) },
    events: text ? events.map((event) => ({ ...event, summary_index: 0 })) : [],
    done: { type: "reasoning", id, summary: text ? [part] : [], encrypted_content: encrypt(id) },
  };
}

function messageItem(id: string, status: string, { text = "", calls, stop }: Answer): StreamedItem {
  const [type, field] = stop === "refusal" ? ["refusal", "refusal"] : ["output_text", "text"];
  const part = { type, [field]: text, annotations: stop === "refusal" ? undefined : [] };
  const item = { type: "message", id, role: "assistant", phase: calls.length > 0 ? "commentary" : "final_answer" };
  const events = [
    { type: "response.content_part.added", part: { ...part, [field]: "" } },
    ...fragments(text).map((delta) => ({ type: `response.${type}.delta`, delta })),
    { type: `response.${type}.done`, [field]: text },
    { type: "response.content_part.done", part },
  ];
  return {
    added: { ...item, status: "in_progress", content: [] },
    events: events.map((event) => ({ ...event, content_index: 0 })),
    done: { ...item, status, content: [part] },
  };
}
