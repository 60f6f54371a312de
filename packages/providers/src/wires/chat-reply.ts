import { isJsonObject, type Json, type JsonObject, type ModelBlock, type StopReason } from "@cambium/protocol";
import { failureOf, notAReply } from "../failure.ts";
import type { Decoded, Sink } from "./adapter.ts";
import { endedEarly, finishCall, type RawCall, tokens } from "./reply.ts";

/** A chunk as compatible servers really send it, which is looser than the SDK's type and has more in it. */
interface Chunk {
  choices?: { delta?: Delta | null; finish_reason?: string | null; usage?: RawUsage | null; error?: Json }[] | null;
  usage?: RawUsage | null;
  x_groq?: { usage?: RawUsage };
}

interface Delta {
  content?: string | ContentPart[] | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: JsonObject[] | null;
  tool_calls?: Fragment[] | null;
  extra_content?: Json;
}

type ContentPart = { type: string; text?: string; thinking?: ContentPart[] };

interface Fragment {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: Json } | null;
  extra_content?: Json;
}

type RawUsage = {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  cached_tokens?: number;
  prompt_cache_hit_tokens?: number;
  cost?: number;
};

interface Draft {
  text: string;
  thinking: string;
  /** The field that reasoning came in, and so must go back in. */
  field?: string;
  details: Record<string, Json | undefined>[];
  calls: (RawCall & { index?: number })[];
  /** A thought signature that came before any call. */
  early?: Json;
  refused?: boolean;
}

const STOPS: Record<string, StopReason> = { length: "length", model_length: "length", content_filter: "refusal" };

export async function decodeCompletion(
  chunks: AsyncIterable<Chunk>,
  sink: Sink,
  sawDone: () => boolean,
): Promise<Decoded> {
  const draft: Draft = { text: "", thinking: "", details: [], calls: [] };
  let reason: string | undefined;
  let usage: RawUsage | undefined;
  let chosen = false;
  for await (const chunk of chunks) {
    const choice = chunk.choices?.[0];
    const reported = [chunk.usage, choice?.usage, chunk.x_groq?.usage];
    usage = reported.find((some) => some?.prompt_tokens || some?.completion_tokens) ?? usage;
    sink.rawUsage = usage;
    if (choice?.error || choice?.finish_reason === "error") throw failureOf(choice.error);
    if (choice?.delta) take(choice.delta, draft, sink);
    reason = choice?.finish_reason || reason;
    chosen ||= choice !== undefined;
  }
  // Some hosts never give a finish reason, so `[DONE]` is the other proof that nothing was lost.
  if (!reason && !(chosen && sawDone())) throw endedEarly();
  if (reason === "insufficient_system_resource") throw failureOf(reason);

  const stop = draft.refused ? "refusal" : (STOPS[reason ?? ""] ?? "end");
  return { blocks: blocksOf(draft, stop === "length"), stop, ...usageOf(usage ?? {}) };
}

export function completionAsChunks(whole: JsonObject): Chunk[] {
  const [choice] = Array.isArray(whole.choices) ? whole.choices : [];
  if (!isJsonObject(choice) || !isJsonObject(choice.message)) throw notAReply();
  const message: Delta = choice.message;
  const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) };
  return [{ ...whole, choices: [{ ...choice, delta, finish_reason: String(choice.finish_reason || "stop") }] }];
}

function take(delta: Delta, draft: Draft, sink: Sink): void {
  const add = (kind: "text" | "thinking", text: string | null | undefined): void => {
    if (typeof text !== "string") return;
    draft[kind] += text;
    sink.delta(kind, text);
  };
  if (delta.reasoning_content) draft.field = "reasoning_content";
  add("thinking", delta.reasoning_content || delta.reasoning);
  // Mistral sends content as typed parts, with its reasoning among them.
  for (const part of Array.isArray(delta.content) ? delta.content : [{ type: "text", text: delta.content ?? "" }]) {
    for (const thought of part.thinking ?? []) add("thinking", thought.text);
    add("text", part.text);
  }
  add("text", delta.refusal);
  draft.refused ||= Boolean(delta.refusal);
  for (const detail of delta.reasoning_details ?? []) takeDetail(detail, draft);
  for (const fragment of delta.tool_calls ?? []) takeFragment(fragment, draft);
  if (!delta.extra_content) return;
  const [first] = draft.calls;
  if (first) first.data ??= { chat: { extra_content: delta.extra_content } };
  else draft.early = delta.extra_content;
}

/** OpenRouter streams each signed piece of reasoning in fragments, and wants the pieces back whole. */
function takeDetail(detail: JsonObject, { details }: Draft): void {
  const last = details.at(-1);
  if (!last || last.type !== detail.type || last.index !== detail.index || detail.type === "reasoning.encrypted") {
    details.push({ ...detail });
    return;
  }
  for (const [key, value] of Object.entries(detail)) {
    const grows = (key === "text" || key === "summary") && typeof value === "string";
    last[key] = grows ? `${last[key] ?? ""}${value}` : value || (last[key] ?? value);
  }
}

function takeFragment({ index, id, function: part, extra_content }: Fragment, { calls }: Draft): void {
  const slot = index ?? undefined;
  const candidates = slot === undefined ? calls : calls.filter((call) => call.index === slot);
  let call = (id && candidates.findLast((known) => known.id === id)) || candidates.at(-1);
  // Gemini sends every parallel call with index 0 or none, so a new id, or a name after whole arguments, starts one.
  const renamed = id && call?.id && id !== call.id && (part?.name || slot === undefined);
  const restarted = !id && part?.name && call?.name && isWhole(call.json) && part.arguments;
  if (!call || renamed || restarted) {
    call = { id: "", name: "", json: "", index: slot };
    calls.push(call);
  }
  call.id ||= id ?? "";
  call.name ||= part?.name ?? "";
  call.json += isJsonObject(part?.arguments) ? JSON.stringify(part.arguments) : (part?.arguments ?? "");
  if (extra_content) call.data = { chat: { extra_content } };
}

function isWhole(json: string): boolean {
  return json.trimEnd().endsWith("}") && !finishCall({ id: "-", name: "", json }, false).invalid;
}

function blocksOf({ text, thinking, field, details, calls, early }: Draft, cutOff: boolean): ModelBlock[] {
  const blocks: ModelBlock[] = [];
  if (thinking || details.length > 0) {
    const data = { chat: { ...(field && { field }), ...(details.length > 0 && { details }) } };
    blocks.push({ type: "thinking", text: thinking, data });
  }
  if (text) blocks.push({ type: "text", text });
  const made = calls.filter((call) => call.id || call.name || call.json);
  if (made[0] && early) made[0].data ??= { chat: { extra_content: early } };
  return [...blocks, ...made.map((call) => finishCall(call, cutOff && call === made.at(-1)))];
}

function usageOf(raw: RawUsage): Pick<Decoded, "usage" | "uncountedTokens"> {
  const input = tokens(raw.prompt_tokens);
  const output = tokens(raw.completion_tokens);
  return {
    usage: {
      input_tokens: input,
      output_tokens: output,
      cache_read_tokens: tokens(
        raw.prompt_tokens_details?.cached_tokens ?? raw.cached_tokens ?? raw.prompt_cache_hit_tokens,
      ),
      cache_write_tokens: tokens(raw.prompt_tokens_details?.cache_write_tokens),
      cost_usd: tokens(raw.cost),
    },
    // xAI and Google count reasoning in the total alone.
    uncountedTokens: Math.max(0, (tokens(raw.total_tokens) ?? 0) - (input ?? 0) - (output ?? 0)),
  };
}
