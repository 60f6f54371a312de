import type { Prompt } from "../../server/request.ts";
import type { Circumstances } from "../format.ts";
import { checkArguments, checkLength, checkName, checkSampling, checkTools, unsupported } from "../openai.ts";
import { firstRepeated, promptTokens, Refusal } from "../refusal.ts";
import { type Item, itemsOf, type Part, type ResponsesBody } from "./body.ts";
import { encrypt, reasoningIdFor } from "./render.ts";

const MAX_ID_LENGTH = 64;
const ID_PREFIXES: Readonly<Record<string, string>> = { message: "msg", function_call: "fc", reasoning: "rs" };
const CHAT_PARAMETERS = ["messages", "max_tokens", "max_completion_tokens", "reasoning_effort", "response_format"];

export function checkRequest(body: ResponsesBody, prompt: Prompt, circumstances: Circumstances): void {
  for (const param of CHAT_PARAMETERS) if (param in body) throw unsupported(param);
  if (body.previous_response_id) {
    throw new Refusal(`Previous response with id '${body.previous_response_id}' not found.`, {
      code: "previous_response_not_found",
    });
  }
  checkSampling(body);
  checkTools(prompt.tools);
  const items = itemsOf(body);
  for (const [index, item] of items.entries()) checkItem(item, `input[${index}]`, circumstances);
  const repeated =
    firstRepeated(items.flatMap(({ id }) => id ?? [])) ??
    firstRepeated(items.flatMap((item) => (item.type === "function_call" ? item.call_id : [])));
  if (repeated) throw inputRefusal(`Duplicate item found with id ${repeated}. Remove duplicate items and try again.`);
  checkPairs(items);
  checkReasoning(items, circumstances);
  if (promptTokens(circumstances) + (prompt.maxTokens ?? 0) > circumstances.window) {
    throw new Refusal("Your input exceeds the context window of this model. Please adjust your input and try again.", {
      code: "context_length_exceeded",
      param: "input",
    });
  }
}

function checkItem(item: Item, path: string, { replayed }: Circumstances): void {
  const prefix = ID_PREFIXES[item.type ?? "message"];
  // A server takes back the ids that it made, and DeepSeek's are not in OpenAI's form.
  if (prefix && item.id != null && !item.id.startsWith(prefix) && !replayed(item.id)) {
    throw inputRefusal(`Invalid '${path}.id': '${item.id}'. Expected an ID that begins with '${prefix}'.`);
  }
  if (item.type === "item_reference") throw notStored(item.id);
  if (item.type === "function_call") {
    checkLength(item.call_id, MAX_ID_LENGTH, `${path}.call_id`);
    checkName(item.name, `${path}.name`);
    checkArguments(item.arguments, `${path}.arguments`);
  }
  if (item.type === "function_call_output" && item.output !== "") checkContent(item.output, "tool", `${path}.output`);
  if ("role" in item) checkContent(item.content, item.role, `${path}.content`);
}

function checkContent(content: string | readonly Part[], role: string, path: string): void {
  if (content.length === 0) throw new Refusal(`Invalid '${path}': must not be empty.`, { param: path });
  if (typeof content === "string") return;
  for (const [index, part] of content.entries()) {
    const param = `${path}[${index}]`;
    if (part.type.startsWith("input_") === (role === "assistant")) {
      throw new Refusal(`Invalid value: '${part.type}' is not supported for the role '${role}'.`, { param });
    }
    if ("text" in part && !part.text) throw new Refusal(`Invalid '${param}.text': must not be empty.`, { param });
  }
}

function checkPairs(items: readonly Item[]): void {
  const open = new Set<string>();
  for (const item of items) {
    if (item.type === "function_call") open.add(item.call_id);
    if (item.type === "function_call_output" && !open.delete(item.call_id)) {
      throw inputRefusal(`No tool call found for function call output with call_id ${item.call_id}.`);
    }
  }
  const [unanswered] = open;
  if (unanswered) throw inputRefusal(`No tool output found for function call ${unanswered}.`);
}

function checkReasoning(items: readonly Item[], { replayed }: Circumstances): void {
  for (const [index, item] of items.entries()) {
    const required = reasoningIdFor(item.id ?? "");
    if (required && items[index - 1]?.id !== required) {
      throw inputRefusal(
        `Item '${item.id}' of type '${item.type ?? "message"}' was provided without its required 'reasoning' item: '${required}'.`,
      );
    }
    if (item.type !== "reasoning") continue;
    const { id, encrypted_content: content } = item;
    if (!content && !replayed(id ?? "")) throw notStored(id);
    if (content && content !== encrypt(id ?? "") && !replayed(content)) {
      throw new Refusal(`The encrypted content for item ${id} could not be verified.`, {
        code: "invalid_encrypted_content",
      });
    }
    const next = items[index + 1];
    if (!next || next.type === "function_call_output" || ("role" in next && next.role !== "assistant")) {
      throw inputRefusal(`Item '${id}' of type 'reasoning' was provided without its required following item.`);
    }
  }
}

function notStored(id: Item["id"]): Refusal {
  return inputRefusal(`Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`);
}

function inputRefusal(message: string): Refusal {
  return new Refusal(message, { param: "input" });
}
