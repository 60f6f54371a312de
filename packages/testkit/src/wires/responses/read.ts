import type { Segment } from "../../server/prefix.ts";
import { joinText, type Prompt, type SeenMessage, seenMessage } from "../../server/request.ts";
import { parseObject } from "../format.ts";
import { messageSegment, splitSystem, toolSegments } from "../segments.ts";
import { type Item, itemsOf, type Part, type ResponsesBody } from "./body.ts";

export function readPrompt(body: ResponsesBody): Prompt {
  const merged: SeenMessage[] = [];
  for (const message of itemsOf(body).map(readItem)) {
    const last = merged.at(-1);
    if (last?.role !== "assistant" || message.role !== "assistant") {
      merged.push(message);
      continue;
    }
    last.text = joinText([last, message]);
    last.thinking.push(...message.thinking);
    last.calls.push(...message.calls);
  }
  const { system, messages } = splitSystem(merged);
  return {
    model: body.model,
    stream: body.stream ?? false,
    maxTokens: body.max_output_tokens ?? undefined,
    system: joinText([{ text: body.instructions ?? "" }, { text: system }]),
    tools: (body.tools ?? [])
      .filter(({ type }) => type === "function")
      .map(({ name = "", description, parameters }) => ({
        name,
        description: description ?? "",
        parameters: parameters ?? { type: "object" },
      })),
    messages,
  };
}

export function readSegments(body: ResponsesBody): Segment[] {
  const instructions = body.instructions ?? "";
  return [
    ...toolSegments(body.tools),
    { path: "instructions", json: JSON.stringify(instructions), text: instructions },
    ...itemsOf(body).map((item, index) => messageSegment(`input[${index}]`, item, readItem(item))),
  ];
}

function readItem(item: Item): SeenMessage {
  switch (item.type) {
    case undefined:
    case "message":
      return seenMessage(item.role === "developer" ? "system" : item.role, readContent(item.content));
    case "function_call": {
      const call = { id: item.call_id, name: item.name, arguments: parseObject(item.arguments) ?? {} };
      return seenMessage("assistant", { calls: [call] });
    }
    case "function_call_output":
      return seenMessage("tool", { callId: item.call_id, ...readContent(item.output) });
    case "reasoning":
      return seenMessage("assistant", { thinking: [joinText(item.summary)] });
    default:
      return seenMessage("assistant");
  }
}

function readContent(content: string | readonly Part[]): Pick<SeenMessage, "text" | "images"> {
  if (typeof content === "string") return { text: content, images: 0 };
  return {
    text: joinText(content.filter((part) => "text" in part)),
    images: content.filter(({ type }) => type === "input_image").length,
  };
}
