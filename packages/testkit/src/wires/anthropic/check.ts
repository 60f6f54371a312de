import type { Prompt } from "../../server/request.ts";
import type { Circumstances } from "../format.ts";
import { firstRepeated, hasRootCombinator, promptTokens, Refusal, TOOL_NAME } from "../refusal.ts";
import { type Block, blocksOf, type MessagesBody, markerOf, withInner } from "./body.ts";
import { checkSignatures } from "./signature.ts";

const CALL_ID = /^[a-zA-Z0-9_-]+$/;
const MAX_BREAKPOINTS = 4;
const ONLY_FROM: Partial<Record<Block["type"], string>> = {
  thinking: "assistant",
  redacted_thinking: "assistant",
  tool_use: "assistant",
  tool_result: "user",
  image: "user",
};

export function checkRequest(body: MessagesBody, prompt: Prompt, circumstances: Circumstances): void {
  checkTools(body, prompt);
  checkThinkingSettings(body);
  checkBreakpoints(body);
  for (const block of blocksOf(body.system)) checkBlock(block, "system");
  for (const [index, message] of body.messages.entries()) checkMessage(message, `messages.${index}`);
  checkPairs(body);
  const repeated = firstRepeated(prompt.messages.flatMap(({ calls }) => calls.map(({ id }) => id)));
  if (repeated) throw new Refusal(`messages: \`tool_use\` ids must be unique: ${repeated}`);
  if (body.messages.at(-1)?.role === "assistant" && !circumstances.paused) {
    throw new Refusal(
      "This model does not support assistant message prefill. The conversation must end with a user message.",
    );
  }
  checkWindow(body, circumstances);
  checkSignatures(body, circumstances);
}

function checkTools({ tools = [] }: MessagesBody, prompt: Prompt): void {
  for (const [index, { type, name, input_schema }] of tools.entries()) {
    const path = `tools.${index}.custom`;
    if (!TOOL_NAME.test(name)) throw new Refusal(`${path}.name: String should match pattern '${TOOL_NAME.source}'`);
    if ((type ?? "custom") === "custom" && input_schema?.type !== "object") {
      throw new Refusal(`${path}.input_schema.type: Input should be 'object'`);
    }
  }
  const branching = prompt.tools.findIndex(hasRootCombinator);
  if (branching >= 0) {
    throw new Refusal(
      `tools.${branching}.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level`,
    );
  }
  if (firstRepeated(tools.map(({ name }) => name))) throw new Refusal("tools: Tool names must be unique.");
}

function checkThinkingSettings({ model, thinking, tool_choice, max_tokens }: MessagesBody): void {
  if ((thinking?.budget_tokens ?? 0) >= max_tokens) {
    throw new Refusal("`max_tokens` must be greater than `thinking.budget_tokens`.");
  }
  if (!/opus-5-[5-9]/.test(model)) return;
  if (thinking?.type === "disabled" || thinking?.type === "enabled") {
    throw new Refusal(`"thinking.type.${thinking.type}" is not supported for this model.`);
  }
  if (tool_choice?.type === "any" || tool_choice?.type === "tool") {
    throw new Refusal(`tool_choice: type "${tool_choice.type}" is not supported for this model.`);
  }
}

function checkBreakpoints(body: MessagesBody): void {
  const blocks = [body.system, ...body.messages.map(({ content }) => content)].flatMap(blocksOf).flatMap(withInner);
  const lives = [...(body.tools ?? []), ...blocks, body]
    .flatMap((holder) => markerOf(holder) ?? [])
    .map(({ ttl }) => ttl ?? "5m");
  if (lives.length > MAX_BREAKPOINTS) {
    throw new Refusal(
      `A maximum of ${MAX_BREAKPOINTS} blocks with cache_control may be provided. Found ${lives.length}.`,
    );
  }
  if (lives.includes("5m") && lives.indexOf("5m") < lives.lastIndexOf("1h")) {
    throw new Refusal("a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.");
  }
}

function checkMessage({ role, content }: MessagesBody["messages"][number], path: string): void {
  const blocks = blocksOf(content);
  if (blocks.length === 0) throw new Refusal(`${path}: all messages must have non-empty content`);
  for (const [index, block] of blocks.entries()) {
    const owner = ONLY_FROM[block.type] ?? role;
    if (owner !== role) throw new Refusal(`${path}: \`${block.type}\` blocks can only be in \`${owner}\` messages`);
    for (const inner of withInner(block)) checkBlock(inner, `${path}.content.${index}`);
  }
}

function checkBlock(block: Block, path: string): void {
  if (block.type === "text" && !block.text.trim()) {
    throw new Refusal(
      `${path}: text content blocks must ${block.text ? "contain non-whitespace text" : "be non-empty"}`,
    );
  }
  if (block.type === "tool_use" && !CALL_ID.test(block.id)) {
    throw new Refusal(`${path}.tool_use.id: String should match pattern '${CALL_ID.source}'`);
  }
  if (block.type === "tool_use" && !TOOL_NAME.test(block.name)) {
    throw new Refusal(`${path}.tool_use.name: String should match pattern '${TOOL_NAME.source}'`);
  }
  if (block.type === "tool_result" && block.is_error && blocksOf(block.content).length === 0) {
    throw new Refusal(`${path}.tool_result: content cannot be empty if \`is_error\` is true`);
  }
}

/** Neighbouring messages of one role count as one, and results must come first in theirs. */
function checkPairs({ messages }: MessagesBody): void {
  const open = new Set<string>();
  let openedAt = 0;
  const requireClosed = (): void => {
    if (open.size === 0) return;
    throw new Refusal(
      `messages.${openedAt}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...open].join(", ")}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`,
    );
  };
  for (const [at, { role, content }] of messages.entries()) {
    if (role === "assistant" && messages[at - 1]?.role === "user") requireClosed();
    for (const [index, block] of blocksOf(content).entries()) {
      if (block.type === "tool_use") {
        open.add(block.id);
        openedAt = at;
      } else if (block.type !== "tool_result") {
        if (role === "user") requireClosed();
      } else if (!open.delete(block.tool_use_id)) {
        throw new Refusal(
          `messages.${at}.content.${index}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`,
        );
      }
    }
  }
  requireClosed();
}

function checkWindow({ max_tokens }: MessagesBody, circumstances: Circumstances): void {
  const { window } = circumstances;
  const tokens = promptTokens(circumstances);
  if (tokens > window) throw new Refusal(`prompt is too long: ${tokens} tokens > ${window} maximum`);
  if (tokens + max_tokens > window) {
    throw new Refusal(
      `input length and \`max_tokens\` exceed context limit: ${tokens} + ${max_tokens} > ${window}, decrease input length or \`max_tokens\` and try again`,
    );
  }
}
