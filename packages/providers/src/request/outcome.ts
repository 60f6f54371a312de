import { type ModelReply, modelKey, type Usage } from "@cambium/protocol";
import { costOfRequest } from "../models/traits.ts";
import type { ProviderSettings } from "../settings.ts";
import type { Decoded } from "../wires/adapter.ts";
import type { Planned } from "./plan.ts";

/** The estimate is rough, so a small gap between it and the server's count proves nothing. */
const TELLING_GAP = 2000;

export function replyOf(decoded: Decoded, { plan, tools, wire }: Planned, settings: ProviderSettings): ModelReply {
  const { usage, uncountedTokens = 0 } = decoded;
  const billed: Usage = { ...usage, output_tokens: usage.output_tokens && usage.output_tokens + uncountedTokens };
  const maxTokens = plan.refusedFields.has("max_output_tokens") ? undefined : plan.maxTokens;
  // llama.cpp's Responses endpoint calls a reply complete even when the budget cut it off.
  const spent = wire === "responses" && decoded.stop === "end" && usage.output_tokens === maxTokens;
  return {
    model: plan.model,
    blocks: decoded.blocks.map((block) =>
      block.type === "call" ? { ...block, name: tools.names.get(block.name) ?? block.name } : block,
    ),
    stop: spent ? "length" : decoded.stop,
    usage: { ...usage, cost_usd: usage.cost_usd ?? costOfRequest(billed, plan.traits, wire, settings) },
    ...(maxTokens !== undefined && { maxTokens }),
  };
}

/** Older versions of Ollama drop the start of a prompt that does not fit, and answer as if nothing had happened. */
export function truncationWarning({ usage }: Decoded, { plan, tokens, wire }: Planned): string | undefined {
  const read = usage.input_tokens;
  if (wire !== "ollama" || read === null) return undefined;
  const filled = read >= (plan.traits.context_window ?? Infinity);
  if (!filled && (read > tokens / 2 || tokens - read < TELLING_GAP)) return undefined;
  const loss = `${modelKey(plan.model)} read only ${read} tokens of a prompt of about ${tokens}`;
  return `${loss}, so it was probably truncated. Set context_window to what the server can hold.`;
}
