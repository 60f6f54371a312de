import type { JsonObject } from "@cambium/protocol";
import { type Answer, fragments, parseObject, type Rendering } from "../format.ts";

export function renderChat(model: string, answer: Answer): Rendering {
  const line = (message: JsonObject, rest: JsonObject = { done: false }): JsonObject => ({
    model,
    created_at: new Date().toISOString(),
    message: { role: "assistant", content: "", ...message },
    ...rest,
  });
  // Ollama parses calls itself and sends each whole, so one whose arguments are broken never arrives.
  const calls = answer.calls.flatMap(({ id, name, json }, index) => {
    const parsed = parseObject(json);
    return parsed ? [{ id: id ?? `call_${answer.serial}${index}`, function: { index, name, arguments: parsed } }] : [];
  });
  const closing = {
    done: true,
    done_reason: answer.stop === "length" || answer.stop === "window" ? "length" : "stop",
    prompt_eval_count: answer.usage?.input,
    eval_count: answer.usage?.output,
  };
  const pieces = [
    ...fragments(answer.thinking).map((thinking) => ({ thinking })),
    ...fragments(answer.text).map((content) => ({ content })),
    ...calls.map((call) => ({ tool_calls: [call] })),
  ];
  const tool_calls = calls.length > 0 ? calls : undefined;
  return {
    frames: [...pieces.map((piece) => ({ data: line(piece), content: true })), { data: line({}, closing) }],
    whole: line({ content: answer.text ?? "", thinking: answer.thinking, tool_calls }, closing),
  };
}
