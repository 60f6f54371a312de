import type { Segment } from "../../server/prefix.ts";
import { joinText, type Prompt, type SeenMessage, seenMessage } from "../../server/request.ts";
import { parseObject } from "../format.ts";
import { messageSegment, splitSystem, toolSegments } from "../segments.ts";
import { type ChatBody, type ChatMessage, readTool } from "./body.ts";

export function readPrompt(body: ChatBody): Prompt {
  return {
    model: body.model,
    stream: body.stream ?? false,
    maxTokens: body.max_completion_tokens ?? body.max_tokens ?? undefined,
    tools: (body.tools ?? []).map(readTool),
    ...splitSystem(body.messages.map(readMessage)),
  };
}

export function readSegments({ tools, messages }: ChatBody): Segment[] {
  return [
    ...toolSegments(tools),
    ...messages.map((message, index) => {
      // Gateways to Anthropic take cache markers, which turn a string into a list of one part.
      const content = partsOf(message).map((part) => (part.type === "text" ? part.text : part.image_url));
      return messageSegment(`messages[${index}]`, { ...message, content }, readMessage(message));
    }),
  ];
}

export function readMessage(message: ChatMessage): SeenMessage {
  const parts = partsOf(message);
  const text = joinText(parts.filter((part) => part.type === "text"));
  if (message.role === "tool") return seenMessage("tool", { text, callId: message.tool_call_id });
  if (message.role === "user") {
    return seenMessage("user", { text, images: parts.filter(({ type }) => type === "image_url").length });
  }
  if (message.role !== "assistant") return seenMessage("system", { text });
  return seenMessage("assistant", {
    text,
    thinking: message.reasoning_content ? [message.reasoning_content] : [],
    calls: (message.tool_calls ?? []).map(({ id, function: call }) => ({
      id,
      name: call.name,
      arguments: parseObject(call.arguments) ?? {},
    })),
  });
}

function partsOf({ content }: ChatMessage): Exclude<Extract<ChatMessage, { role: "user" }>["content"], string> {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}
