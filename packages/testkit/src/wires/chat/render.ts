import type { JsonObject } from "@cambium/protocol";
import { fingerprint } from "../../server/prefix.ts";
import { type Answer, type Circumstances, type Frame, fragments, type Rendering } from "../format.ts";
import type { ChatBody } from "./body.ts";
import { thoughtSignature } from "./dialects.ts";

const FINISH_REASONS = { end: "stop", pause: "stop", length: "length", window: "length", refusal: "content_filter" };

export function renderCompletion(body: ChatBody, answer: Answer, { dialects }: Circumstances): Rendering {
  // Gemini numbers no calls, and finishes with `stop` even when it made some.
  const gemini = dialects.has("gemini");
  const calls = answer.calls.map(({ id: given, name, json }, index) => {
    const id = given ?? callId(name, index, answer.serial, dialects);
    const extra_content = gemini && index === 0 ? { google: { thought_signature: thoughtSignature(id) } } : undefined;
    return { id, type: "function", function: { name, arguments: json }, extra_content };
  });
  const calling = answer.stop === "end" && calls.length > 0 && !gemini;
  const finish_reason = calling ? "tool_calls" : FINISH_REASONS[answer.stop];
  const thinking = answer.thinking ?? (dialects.has("moonshot") ? "Thinking." : undefined);
  const deltas = [
    ...fragments(thinking).map((reasoning_content) => ({ reasoning_content })),
    ...fragments(answer.text).map((content) => ({ content })),
    ...calls.flatMap(({ id, type, function: { name, arguments: json }, extra_content }, position) =>
      [
        { id, type, function: { name, arguments: "" } },
        ...fragments(json).map((piece) => ({ function: { arguments: piece } })),
        ...(extra_content ? [{ extra_content }] : []),
      ].map((piece) => ({ tool_calls: [{ index: gemini ? undefined : position, ...piece }] })),
    ),
  ];
  const usage = answer.usage && {
    prompt_tokens: answer.usage.input,
    completion_tokens: answer.usage.output,
    total_tokens: answer.usage.input + answer.usage.output,
    prompt_tokens_details: { cached_tokens: answer.usage.cacheRead, cache_write_tokens: answer.usage.cacheWrite },
  };
  const head = { id: `chatcmpl-${answer.serial}`, created: Math.floor(Date.now() / 1000), model: body.model };
  const envelope = { ...head, object: "chat.completion.chunk" };
  const chunk = (delta: JsonObject, choice?: JsonObject): JsonObject => ({
    ...envelope,
    choices: [{ index: 0, delta, finish_reason: null, ...choice }],
  });
  const frames: Frame[] = [
    { data: chunk({ role: "assistant", content: "" }) },
    ...deltas.map((delta) => ({ data: chunk(delta), content: true })),
  ];
  if (dialects.has("moonshot")) frames.push({ data: chunk({}, { finish_reason, usage }) });
  else if (dialects.has("mistral")) frames.push({ data: { ...chunk({}, { finish_reason }), usage } });
  else {
    frames.push({ data: chunk({}, { finish_reason }) });
    if (usage && body.stream_options?.include_usage) frames.push({ data: { ...envelope, choices: [], usage } });
  }
  frames.push({ data: "[DONE]" });
  const message = {
    role: "assistant",
    content: answer.text ?? null,
    reasoning_content: thinking,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  return {
    frames,
    whole: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage },
  };
}

function callId(name: string, index: number, serial: string, dialects: Circumstances["dialects"]): string {
  // Kimi's ids repeat from one turn to the next.
  if (dialects.has("moonshot")) return `${name}:${index}`;
  return dialects.has("mistral") ? fingerprint(serial + index).slice(0, 9) : `call_${serial}${index}`;
}
