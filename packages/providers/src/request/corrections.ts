import type { Failure } from "../failure.ts";
import type { Traits } from "../models/table.ts";
import type { Plan } from "../wires/adapter.ts";
import { imagesOf } from "../wires/parts.ts";
import type { Lessons } from "./lessons.ts";
import { SMALLEST_BUDGET } from "./plan.ts";

export interface Refusal {
  failure: Failure;
  plan: Plan;
  body: Buffer;
  lessons: Lessons;
}

/** Records a lesson and returns what will change, in words for the user; `undefined` when it has nothing to offer. */
type Correction = (detail: string, refusal: Refusal) => string | undefined;

/** Fields that a request can do without. */
const OPTIONAL_FIELDS = [
  "temperature",
  "stream_options",
  "prompt_cache_key",
  "cache_control",
  "summary",
  "include",
  "reasoning_effort",
  "output_config",
  "thinking",
  "think",
  "web_search_options",
  "max_output_tokens",
];
const UNSUPPORTED =
  /unsupported|not support|unrecogni[sz]ed|unknown|not (permitted|allowed)|extra (input|field)|extra_forbidden|deprecated|cannot (specify|be used)|must be verified|only .{0,30}(allowed|supported)/i;
/** The level is the user's choice, so they are told and it is not quietly dropped. */
const BAD_LEVEL = /supported (levels|values)|invalid (think )?value/i;
const OUTPUT_LIMIT =
  /max_(?:completion_|output_)?tokens\b.{0,60}?(?:> |at most |less than or equal to `?|range.{0,20}\[1, )(\d+)/i;

const STATED_WINDOW = /(?:\d (?:tokens )?> |length is |context size \(|token limit: |tokens allowed \()(\d+)/i;
const SMALLEST_WINDOW = 1024;
const BLAMES_BUDGET = /max_(\w+_)?tokens|in the (completion|output)/i;

/** Learns from a refusal that names what it dislikes. No lesson is learned twice, which bounds the retries. */
export function correct(refusal: Refusal): string | undefined {
  const { kind, detail } = refusal.failure;
  // llama.cpp answers 500 to an image that it cannot take.
  const applies =
    kind === "invalid_request" || kind === "stale_thinking" || /image input is not supported/.test(detail);
  for (const correction of applies ? CORRECTIONS : []) {
    const change = correction(detail, refusal);
    if (!change) continue;
    refusal.lessons.count++;
    return change;
  }
  return undefined;
}

/**
 * Keeps the window that an overflow states, which compaction needs to know. Returns a smaller output budget when the
 * budget, and not the prompt, is what did not fit: the server's own sum where it shows it, otherwise half.
 */
export function fitWindow({ detail }: Failure, { traits, maxTokens = 0 }: Plan, lessons: Lessons): number | undefined {
  const window = Number(STATED_WINDOW.exec(detail)?.[1]);
  if (window >= SMALLEST_WINDOW && window < (traits.context_window ?? Infinity)) lessons.traits.context_window = window;
  const room = window - Number(/(\d+)(?: \+ | in the messages| of text input| input tokens)/.exec(detail)?.[1]);
  const budget = room < maxTokens ? room : Math.floor(maxTokens / 2);
  return BLAMES_BUDGET.test(detail) && budget >= SMALLEST_BUDGET ? budget : undefined;
}

function adopt(traits: Traits, change: string, { plan, lessons }: Refusal): string | undefined {
  const known = (key: keyof Traits): boolean => key in lessons.traits || plan.traits[key] === traits[key];
  if ((Object.keys(traits) as (keyof Traits)[]).some(known)) return undefined;
  Object.assign(lessons.traits, traits);
  return change;
}

function when(pattern: RegExp, traits: Traits, change: string): Correction {
  return (detail, refusal) => (pattern.test(detail) ? adopt(traits, change, refusal) : undefined);
}

const lowerBudget: Correction = (detail, refusal) => {
  const limit = Number(OUTPUT_LIMIT.exec(detail)?.[1]);
  if (!(limit > 0 && limit < (refusal.plan.maxTokens ?? 0))) return undefined;
  return adopt({ max_output_tokens: limit }, `asking for at most ${limit} tokens`, refusal);
};

const renameBudget: Correction = (detail, refusal) => {
  const field = refusal.plan.traits.max_tokens_field ?? "max_tokens";
  if (!UNSUPPORTED.test(detail) || !detail.includes(field) || !refusal.body.includes(`"${field}":`)) return undefined;
  const other = field === "max_tokens" ? "max_completion_tokens" : "max_tokens";
  return adopt({ max_tokens_field: other }, `using ${other}`, refusal);
};

const echoReasoning: Correction = (detail, refusal) => {
  if (!detail.includes("reasoning_content")) return undefined;
  return UNSUPPORTED.test(detail)
    ? adopt({ echo_reasoning: "never" }, "leaving out reasoning_content", refusal)
    : adopt({ echo_reasoning: "always" }, "adding reasoning_content", refusal);
};

const disableTool: Correction = (detail, { plan: { tools }, lessons }) => {
  if (!/schema|parameters/i.test(detail)) return undefined;
  const named = /schema for (?:function|tool) '([\w-]+)'/i.exec(detail)?.[1];
  const index = Number(/\b(?:tools|function_declarations)[.[](\d+)(?!\]\.function_declarations)/.exec(detail)?.[1]);
  const tool = tools.find(({ name }) => name === named) ?? tools[index];
  if (!tool || lessons.tools.has(tool.name)) return undefined;
  lessons.tools.add(tool.name);
  return `disabling the tool ${tool.name}`;
};

const dropImages: Correction = (detail, { plan: { messages, traits }, lessons }) => {
  if (!/image|vision|multimodal/i.test(detail) || traits.images === false) return undefined;
  const sentFrom = (index: number): string[] => imagesOf(messages.slice(index)).filter((id) => !lessons.images.has(id));
  // The newest are the likely cause, since the provider took the others before.
  const newest = sentFrom(
    Math.max(
      0,
      messages.findLastIndex(({ role }) => role === "assistant"),
    ),
  );
  const dropped = newest.length > 0 ? newest : sentFrom(0);
  for (const blob of dropped) lessons.images.add(blob);
  return dropped.length > 0 ? `leaving out ${dropped.length === 1 ? "an image" : "images"}` : undefined;
};

const dropField: Correction = (detail, { body, lessons, failure }) => {
  if (failure.kind === "stale_thinking" || !UNSUPPORTED.test(detail)) return undefined;
  const effort = ["output_config", "reasoning"].find((name) => body.includes(`"${name}":{"effort"`));
  const named = OPTIONAL_FIELDS.find((name) => new RegExp(`\\b${name}\\b`).test(detail) && body.includes(`"${name}":`));
  // OpenAI's refusal of encrypted reasoning names the field only in `param`, which gateways drop.
  const encrypted = /encrypted content/i.test(detail) && body.includes('"include":') ? "include" : undefined;
  const field = named ?? encrypted ?? (detail.includes("effort") ? effort : undefined);
  if (!field || lessons.fields.has(field) || (field !== "temperature" && BAD_LEVEL.test(detail))) return undefined;
  lessons.fields.add(field);
  return `leaving out ${field}`;
};

const CORRECTIONS: readonly Correction[] = [
  lowerBudget,
  renameBudget,
  echoReasoning,
  when(/tool call id.{0,80}length of 9/i, { shortIds: true }, "shortening call ids"),
  when(/role 'user' after role 'tool'/i, { replyAfterResults: true }, "adding a reply after results"),
  when(/missing a `?thought.signature/i, { signedCalls: true }, "marking calls as unsigned"),
  when(
    /(corrupt|invalid).{0,5}thought.signature|signature is not valid/i,
    { staleSignatures: true },
    "marking calls as unsigned",
  ),
  when(
    /citations|encrypted_index|server_tool_use|search_(tool_)?result|web_search_call/,
    { staleSearches: true },
    "leaving out earlier searches",
  ),
  when(/anyOf/, { bareUnions: true }, "rewriting unions in tool schemas"),
  when(/\$ref|(recursi|circular).{0,40}(schema|ref)/i, { flatSchemas: true }, "flattening tool schemas"),
  disableTool,
  dropImages,
  dropField,
];
