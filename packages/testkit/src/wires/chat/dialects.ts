import { fingerprint } from "../../server/prefix.ts";
import type { Circumstances, Dialect } from "../format.ts";
import { unsupported } from "../openai.ts";
import { Refusal } from "../refusal.ts";
import type { ChatBody } from "./body.ts";

/** Google documents these for calls that Gemini did not make. */
const PLACEHOLDER_SIGNATURES = ["skip_thought_signature_validator", "context_engineering_is_the_way_to_go"];

export const DIALECT_CHECKS: Readonly<Record<Dialect, (body: ChatBody, circumstances: Circumstances) => void>> = {
  moonshot: checkMoonshot,
  gemini: checkGemini,
  mistral: checkMistral,
  no_max_tokens(body) {
    if (body.max_tokens != null) throw unsupported("max_tokens", " Use 'max_completion_tokens' instead.");
  },
  no_max_completion_tokens(body) {
    if (body.max_completion_tokens != null) throw unsupported("max_completion_tokens");
  },
};

export function thoughtSignature(callId: string): string {
  return fingerprint(`thought:${callId}`);
}

function checkMoonshot(body: ChatBody): void {
  if (body.thinking != null && body.reasoning_effort != null) {
    throw new Refusal("cannot specify both 'thinking' and 'reasoning_effort'");
  }
  for (const param of ["temperature", "top_p"] as const) {
    if (body[param] != null) throw new Refusal(`invalid ${param}: it is fixed for this model`, { param });
  }
  for (const { function: tool } of body.tools ?? []) {
    if (hasTypeBesideAnyOf(tool.parameters)) {
      throw new Refusal(
        `tools.function.parameters of '${tool.name}' is not a valid moonshot flavored json schema: when using anyOf, type should be defined in anyOf items instead of the parent schema`,
      );
    }
  }
  const index = body.messages.findIndex(
    (message) => message.role === "assistant" && message.tool_calls && message.reasoning_content == null,
  );
  if (index >= 0) {
    throw new Refusal(
      `thinking is enabled but reasoning_content is missing in assistant tool call message at index ${index}`,
    );
  }
}

function hasTypeBesideAnyOf(schema: unknown): boolean {
  if (typeof schema !== "object" || schema === null) return false;
  if ("anyOf" in schema && Array.isArray(schema.anyOf) && "type" in schema) return true;
  return Object.values(schema).some(hasTypeBesideAnyOf);
}

/** The first call of each step since the last user message must carry the signature that it came with. */
function checkGemini({ messages }: ChatBody, { replayed }: Circumstances): void {
  const turnStart = messages.findLastIndex(({ role }) => role === "user");
  for (const [at, message] of messages.entries()) {
    if (message.role !== "assistant") continue;
    for (const [index, call] of (message.tool_calls ?? []).entries()) {
      const signature = call.extra_content?.google?.thought_signature;
      if (signature === undefined) {
        if (index > 0 || at < turnStart) continue;
        throw new Refusal(
          `Function call \`${call.function.name}\` in the ${at}. content block is missing a \`thought_signature\`.`,
        );
      }
      const valid = signature === thoughtSignature(call.id) || PLACEHOLDER_SIGNATURES.includes(signature);
      if (!valid && !replayed(signature)) throw new Refusal("Corrupted thought signature.");
    }
  }
}

function checkMistral(body: ChatBody): void {
  if (body.max_completion_tokens != null) {
    throw new Refusal("max_completion_tokens: Extra inputs are not permitted", { status: 422 });
  }
  for (const [index, message] of body.messages.entries()) {
    if (message.role === "user" && body.messages[index - 1]?.role === "tool") {
      throw new Refusal("Unexpected role 'user' after role 'tool'");
    }
    if (message.role !== "assistant") continue;
    const odd = message.tool_calls?.find(({ id }) => !/^[a-zA-Z0-9]{9}$/.test(id));
    if (odd) throw new Refusal(`Tool call id was ${odd.id} but must be a-z, A-Z, 0-9, with a length of 9.`);
  }
}
