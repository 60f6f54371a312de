import type { BlobId } from "@cambium/protocol";
import type { Failure } from "./failure.ts";
import type { Traits } from "./models/table.ts";
import type { Plan } from "./wires/adapter.ts";
import { imagesOf } from "./wires/parts.ts";

/** What an endpoint's refusals have taught about one model. It lasts as long as the provider does. */
export interface Lessons {
  traits: Traits;
  fields: Set<string>;
  images: Set<BlobId>;
  /** Wire names. */
  tools: Set<string>;
}

export function noLessons(): Lessons {
  return { traits: {}, fields: new Set(), images: new Set(), tools: new Set() };
}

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

/**
 * Learns from a 400 that names what it dislikes. Returns what will change, in words for the user, or `undefined` when
 * nothing would. Each lesson can be learned once, which bounds the retries.
 */
export function learn(failure: Failure, plan: Plan, body: Buffer, lessons: Lessons): string | undefined {
  const { detail } = failure;
  // llama.cpp answers 500 to an image that it cannot take.
  if (failure.kind !== "invalid_request" && !/image input is not supported/.test(detail)) return undefined;
  const set = <Key extends keyof Traits>(key: Key, value: Traits[Key], change: string): string | undefined => {
    if (key in lessons.traits || plan.traits[key] === value) return undefined;
    lessons.traits[key] = value;
    return change;
  };

  const limit = Number(OUTPUT_LIMIT.exec(detail)?.[1]);
  if (limit < (plan.maxTokens ?? 0)) return set("max_output_tokens", limit, `asking for at most ${limit} tokens`);
  const field = plan.traits.max_tokens_field ?? "max_tokens";
  if (UNSUPPORTED.test(detail) && detail.includes(field) && body.includes(`"${field}":`)) {
    const other = field === "max_tokens" ? "max_completion_tokens" : "max_tokens";
    return set("max_tokens_field", other, `using ${other}`);
  }
  if (/reasoning_content/.test(detail)) {
    return UNSUPPORTED.test(detail)
      ? set("echo_reasoning", "never", "leaving out reasoning_content")
      : set("echo_reasoning", "always", "adding reasoning_content");
  }
  if (/tool call id.{0,80}length of 9/i.test(detail)) return set("shortIds", true, "shortening call ids");
  if (/schema|parameters/i.test(detail)) return learnOfSchema(detail, plan, lessons, set) ?? dropField();
  return dropImages() ?? dropField();

  function dropImages(): string | undefined {
    if (!/image|vision|multimodal/i.test(detail) || plan.traits.images === false) return undefined;
    const sent = imagesOf(plan.messages).filter((blob) => !lessons.images.has(blob));
    // The newest are the likely cause, since the provider took the others before.
    const lastStep = plan.messages.findLastIndex((message) => message.role === "assistant");
    const newest = imagesOf(plan.messages.slice(Math.max(lastStep, 0))).filter((blob) => sent.includes(blob));
    const dropped = newest.length > 0 ? newest : sent;
    for (const blob of dropped) lessons.images.add(blob);
    return dropped.length > 0 ? `leaving out ${dropped.length === 1 ? "an image" : "images"}` : undefined;
  }

  function dropField(): string | undefined {
    if (!UNSUPPORTED.test(detail)) return undefined;
    const effortField = ["output_config", "reasoning"].find((name) => body.includes(`"${name}":{"effort"`));
    const named = OPTIONAL_FIELDS.find(
      (name) => new RegExp(`\\b${name}\\b`).test(detail) && body.includes(`"${name}":`),
    );
    const refused = named ?? (/effort/.test(detail) ? effortField : undefined);
    if (!refused || lessons.fields.has(refused)) return undefined;
    if (refused !== "temperature" && BAD_LEVEL.test(detail)) return undefined;
    lessons.fields.add(refused);
    return `leaving out ${refused}`;
  }
}

/** An overflow usually states the real window, which is what compaction needs to know. */
export function learnWindow({ message }: Failure, { traits }: Plan, lessons: Lessons): void {
  const window = Number(STATED_WINDOW.exec(message)?.[1]);
  if (window >= SMALLEST_WINDOW && window < (traits.context_window ?? Infinity)) lessons.traits.context_window = window;
}

function learnOfSchema(
  detail: string,
  { tools }: Plan,
  lessons: Lessons,
  set: (key: "bareUnions" | "flatSchemas", value: true, change: string) => string | undefined,
): string | undefined {
  const rewritten =
    (/anyOf/.test(detail) ? set("bareUnions", true, "rewriting unions in tool schemas") : undefined) ??
    (/\$ref|recursi|circular/i.test(detail) ? set("flatSchemas", true, "flattening tool schemas") : undefined);
  if (rewritten) return rewritten;
  const index = /\btools[.[](\d+)/.exec(detail)?.[1];
  const named = /schema for (?:function|tool) '([\w-]+)'/i.exec(detail)?.[1];
  const tool = tools.find(({ name }) => name === named) ?? tools[Number(index)];
  if (!tool) return undefined;
  lessons.tools.add(tool.name);
  return `disabling the tool ${tool.name}`;
}
