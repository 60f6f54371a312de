import type { JsonObject } from "@cambium/protocol";
import { type Answer, type Circumstances, type Frame, fragments, parseObject, type Rendering } from "../format.ts";
import type { MessagesBody } from "./body.ts";
import { sign } from "./signature.ts";

const STOP_REASONS = {
  end: "end_turn",
  length: "max_tokens",
  refusal: "refusal",
  pause: "pause_turn",
  window: "model_context_window_exceeded",
};

interface StreamedBlock {
  start: JsonObject;
  deltas: JsonObject[];
  whole: JsonObject;
}

export function renderMessage({ model }: MessagesBody, answer: Answer, { prefixes }: Circumstances): Rendering {
  const blocks = [...streamedBlocks(answer, prefixes.at(-1)?.hash ?? "")];
  const stop = {
    stop_reason: answer.stop === "end" && answer.calls.length > 0 ? "tool_use" : STOP_REASONS[answer.stop],
    stop_sequence: null,
  };
  const usage = answer.usage && {
    input_tokens: answer.usage.input - answer.usage.cacheRead - answer.usage.cacheWrite,
    cache_creation_input_tokens: answer.usage.cacheWrite,
    cache_read_input_tokens: answer.usage.cacheRead,
    output_tokens: answer.usage.output,
  };
  const message = { id: `msg_${answer.serial}`, type: "message", role: "assistant", model };
  const opening = { ...message, content: [], stop_reason: null, usage: usage ? { ...usage, output_tokens: 1 } : {} };
  const frames: Frame[] = [
    { data: { type: "message_start", message: opening } },
    { data: { type: "ping" } },
    ...blocks.flatMap(({ start, deltas }, index) => [
      { data: { type: "content_block_start", index, content_block: start } },
      ...deltas.map((delta) => ({ data: { type: "content_block_delta", index, delta }, content: true })),
      { data: { type: "content_block_stop", index } },
    ]),
    { data: { type: "message_delta", delta: stop, usage: usage ?? {} } },
    { data: { type: "message_stop" } },
  ];
  return { frames, whole: { ...message, content: blocks.map(({ whole }) => whole), ...stop, usage } };
}

function* streamedBlocks(answer: Answer, prefixHash: string): Generator<StreamedBlock> {
  const { thinking, text } = answer;
  if (thinking !== undefined) {
    const signature = sign(thinking, prefixHash);
    yield {
      start: { type: "thinking", thinking: "", signature: "" },
      deltas: [
        ...fragments(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece })),
        { type: "signature_delta", signature },
      ],
      whole: { type: "thinking", thinking, signature },
    };
  }
  if (answer.redactedThinking) {
    const whole = { type: "redacted_thinking", data: sign("", prefixHash) };
    yield { start: whole, deltas: [], whole };
  }
  if (text !== undefined) {
    yield {
      start: { type: "text", text: "" },
      deltas: fragments(text).map((piece) => ({ type: "text_delta", text: piece })),
      whole: { type: "text", text },
    };
  }
  for (const [index, { id, name, json }] of answer.calls.entries()) {
    const start = { type: "tool_use", id: id ?? `toolu_${answer.serial}${index}`, name, input: {} };
    // The first fragment is always empty, and a call without arguments has no other.
    const pieces = ["", ...fragments(json === "{}" ? "" : json)];
    yield {
      start,
      deltas: pieces.map((piece) => ({ type: "input_json_delta", partial_json: piece })),
      whole: { ...start, input: parseObject(json) ?? {} },
    };
  }
}
