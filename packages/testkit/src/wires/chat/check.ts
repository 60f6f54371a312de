import type { Prompt } from "../../server/request.ts";
import type { Circumstances } from "../format.ts";
import { checkArguments, checkLength, checkName, checkSampling, checkTools } from "../openai.ts";
import { firstRepeated, promptTokens, Refusal } from "../refusal.ts";
import type { ChatBody, ChatMessage } from "./body.ts";
import { DIALECT_CHECKS } from "./dialects.ts";
import { readMessage } from "./read.ts";

const MAX_ID_LENGTH = 40;

export function checkRequest(body: ChatBody, prompt: Prompt, circumstances: Circumstances): void {
  for (const dialect of circumstances.dialects) DIALECT_CHECKS[dialect](body, circumstances);
  if (body.stream_options && !body.stream) {
    throw new Refusal("The 'stream_options' parameter is only allowed when 'stream' is enabled.");
  }
  if (body.tool_choice != null && !body.tools) {
    throw new Refusal("Invalid value for 'tool_choice': 'tool_choice' is only allowed when 'tools' are specified.");
  }
  checkSampling(body);
  checkTools(prompt.tools);
  for (const [index, message] of body.messages.entries()) checkMessage(message, `messages[${index}]`);
  checkPairs(body.messages);
  const repeated = firstRepeated(prompt.messages.flatMap(({ calls }) => calls.map(({ id }) => id)));
  if (repeated) throw new Refusal(`Invalid 'messages': duplicate tool call id '${repeated}'.`, { param: "messages" });
  checkWindow(prompt, circumstances);
}

function checkMessage(message: ChatMessage, path: string): void {
  const { text, images, calls } = readMessage(message);
  if (message.role !== "tool" && !text && images + calls.length === 0) {
    throw new Refusal(`Invalid '${path}': the message with role '${message.role}' must not be empty.`, { param: path });
  }
  if (message.role !== "assistant") return;
  for (const [index, call] of (message.tool_calls ?? []).entries()) {
    checkLength(call.id, MAX_ID_LENGTH, `${path}.tool_calls[${index}].id`);
    checkName(call.function.name, `${path}.tool_calls[${index}].function.name`);
    checkArguments(call.function.arguments, `${path}.tool_calls[${index}].function.arguments`);
  }
}

function checkPairs(messages: readonly ChatMessage[]): void {
  const open = new Set<string>();
  for (const message of [...messages, undefined]) {
    if (message?.role === "tool") {
      if (open.delete(message.tool_call_id)) continue;
      throw new Refusal(
        `Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'. Found '${message.tool_call_id}'.`,
        { param: "messages" },
      );
    }
    if (open.size > 0) {
      throw new Refusal(
        `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${[...open].join(", ")}`,
        { param: "messages" },
      );
    }
    if (message?.role === "assistant") for (const { id } of message.tool_calls ?? []) open.add(id);
  }
}

function checkWindow({ maxTokens = 0 }: Prompt, circumstances: Circumstances): void {
  const { window } = circumstances;
  const tokens = promptTokens(circumstances);
  if (tokens + maxTokens <= window) return;
  const detail =
    tokens > window
      ? `your messages resulted in ${tokens} tokens. Please reduce the length of the messages.`
      : `you requested ${tokens + maxTokens} tokens (${tokens} in the messages, ${maxTokens} in the completion). Please reduce the length of the messages or completion.`;
  throw new Refusal(`This model's maximum context length is ${window} tokens. However, ${detail}`, {
    code: "context_length_exceeded",
    param: "messages",
  });
}
