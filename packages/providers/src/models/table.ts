import type { ModelEntry } from "../settings.ts";

/** What is known of a model and of the way its provider speaks. Configuration can set the snake_case part. */
export interface Traits extends Omit<ModelEntry, "id" | "provider"> {
  /** The most that a prompt may take, where that is less than the window. */
  maxInputTokens?: number;
  /** The provider's catalogue gives windows, and is worth a request before the first reply. */
  catalogued?: boolean;
  /** How long an unused prompt cache lives. */
  cacheTtlMs?: number;
  /** How the chat wire asks for the provider's own search. */
  search?: "plugin" | "options";
  /** Effort goes in `reasoning.effort` on the chat wire. */
  nestedEffort?: boolean;
  /** Takes `prompt_cache_key` on the chat wire. */
  cacheKey?: boolean;
  /** Caches on the chat wire only when asked with `cache_control`. */
  cacheControl?: boolean;
  /** Demands a thought signature on each step's first call. */
  signedCalls?: boolean;
  /** Has refused the signatures on earlier calls, which no edit can take out of a conversation. */
  staleSignatures?: boolean;
  /** Has refused the record of its own earlier searches. */
  staleSearches?: boolean;
  /** Call ids must be nine letters or digits. */
  shortIds?: boolean;
  /** Mistral takes no user message straight after a result, so a short reply goes between them. */
  replyAfterResults?: boolean;
  /** Rejects `type` beside `anyOf` anywhere in a tool's schema. */
  bareUnions?: boolean;
  /** Rejects a schema that refers to itself. */
  flatSchemas?: boolean;
}

export interface Row extends Traits {
  provider?: string;
  model?: RegExp;
}

const MINUTE = 60_000;
const MILLION_WINDOW = { context_window: 1_000_000, max_output_tokens: 128_000 };
const GPT_LONG_PROMPT = { above: 272_000, input: 2, output: 1.5 };

const PROVIDER_HABITS: readonly Row[] = [
  { provider: "openai", max_tokens_field: "max_completion_tokens", cacheKey: true, search: "options" },
  { provider: "openai_codex", max_tokens_field: "none", sampling: false, reasoning: true },
  { provider: "google", signedCalls: true, flatSchemas: true },
  { provider: "moonshot", max_tokens_field: "max_completion_tokens", sampling: false },
  { provider: "moonshot", echo_reasoning: "always", bareUnions: true },
  { provider: "deepseek", echo_reasoning: "always" },
  { provider: "groq", max_tokens_field: "max_completion_tokens", echo_reasoning: "never", catalogued: true },
  { provider: "openrouter", nestedEffort: true, search: "plugin", catalogued: true },
  { provider: "openrouter", model: /^anthropic\//, cacheControl: true, cacheTtlMs: 5 * MINUTE },
];

/** True of a model whoever serves it. */
const FAMILIES: readonly Row[] = [
  { model: /^(mistral|magistral|devstral|codestral|ministral)-/, shortIds: true, replyAfterResults: true },
  { model: /^(gpt-([5-9]|\d\d\b)|o\d)/, sampling: false, reasoning: true, max_tokens_field: "max_completion_tokens" },
  { model: /^(chat)?gpt-[34]/, reasoning: false },
  { model: /^kimi-k3(\.1-pro)?$/, context_window: 1_048_576 },
  { model: /^gemini-/, signedCalls: true },
  { model: /^gemini-3\.8-flash$/, context_window: 1_048_576 },
  { model: /^claude-/, sampling: false },
  { model: /^claude-[a-z]+-([5-9]|4-[6-9])/, reasoning: true },
  { model: /^claude-((opus|sonnet)-5(-5)?|haiku-5-5|fable-5(-[12])?)$/, ...MILLION_WINDOW },
  { model: /^claude-haiku-4-5/, context_window: 200_000, max_output_tokens: 64_000 },
];

/** List prices of December 2026, in dollars per million tokens. docs/models.md says where each maker's came from. */
const OFFERS: readonly Row[] = [
  { provider: "anthropic", model: /^claude-opus-5-5$/, price: { input: 4, output: 20, cache_read: 0.2 } },
  { provider: "anthropic", model: /^claude-opus-5$/, price: { input: 5, output: 25, cache_read: 0.5 } },
  { provider: "anthropic", model: /^claude-sonnet-5$/, price: { input: 2, output: 10, cache_read: 0.2 } },
  { provider: "anthropic", model: /^claude-sonnet-5-5$/, price: { input: 2, output: 10, cache_read: 0.1 } },
  { provider: "anthropic", model: /^claude-fable-5-2$/, price: { input: 8, output: 40, cache_read: 0.2 } },
  { provider: "anthropic", model: /^claude-fable-5-1$/, price: { input: 10, output: 50, cache_read: 0.25 } },
  { provider: "anthropic", model: /^claude-fable-5$/, price: { input: 10, output: 50, cache_read: 1 } },
  { provider: "anthropic", model: /^claude-haiku-4-5/, price: { input: 1, output: 5, cache_read: 0.1 } },
  {
    provider: "anthropic",
    model: /^claude-haiku-5-5$/,
    price: { input: 0.1, output: 0.5, cache_read: 0.01, long: { above: 100_000, input: 5, output: 5 } },
  },
  {
    provider: "openai",
    model: /^gpt-6((\.1)?-sol|-astra|-luna)$/,
    context_window: 1_050_000,
    max_output_tokens: 128_000,
    maxInputTokens: 922_000,
  },
  {
    provider: "openai",
    model: /^gpt-6\.1-sol$/,
    price: { input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, long: GPT_LONG_PROMPT },
  },
  {
    provider: "openai",
    model: /^gpt-6-sol$/,
    price: { input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, long: GPT_LONG_PROMPT },
  },
  { provider: "openai", model: /^gpt-6\.2-(astra|sol)$/, context_window: 1_050_000 },
  {
    provider: "openai",
    model: /^gpt-6\.[23]-astra$/,
    price: { input: 8, output: 40, cache_read: 0.4, cache_write: 10, long: GPT_LONG_PROMPT },
  },
  {
    provider: "openai",
    model: /^gpt-6-astra$/,
    price: { input: 10, output: 50, cache_read: 1, cache_write: 12.5, long: GPT_LONG_PROMPT },
  },
  {
    provider: "openai",
    model: /^gpt-6-luna$/,
    price: { input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, long: GPT_LONG_PROMPT },
  },
  // Half of this is charged until the end of 2026. The full price keeps a spending cap safe afterwards.
  { provider: "google", model: /^gemini-3\.8-flash$/, price: { input: 1.5, output: 7.5, cache_read: 0.15 } },
  { provider: "moonshot", model: /^kimi-k3\.1-pro$/, price: { input: 2, output: 10, cache_read: 0.2 } },
  { provider: "moonshot", model: /^kimi-k3$/, price: { input: 3, output: 15, cache_read: 0.3 } },
  { provider: "ollama", model: /^(?!.*[:-]cloud$)/, price: { input: 0, output: 0 } },
  { provider: "debug", price: { input: 0, output: 0 } },
];

/** Every matching row applies, later ones over earlier ones. A figure that is not known is left out, never guessed. */
export const MODEL_TABLE: readonly Row[] = [...FAMILIES, ...PROVIDER_HABITS, ...OFFERS];
