import type { ModelEntry } from "../settings.ts";

/** What is known of a model and of the way its provider speaks. Configuration can set the snake_case part. */
export interface Traits extends Omit<ModelEntry, "id" | "provider"> {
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
  /** Call ids must be nine letters or digits. */
  shortIds?: boolean;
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

/** Every matching row applies, later ones over earlier ones. A figure that is not known is left out, never guessed. */
export const MODEL_TABLE: readonly Row[] = [
  { provider: "openai", max_tokens_field: "max_completion_tokens", cacheKey: true, search: "options" },
  { provider: "openai_codex", max_tokens_field: "none", sampling: false, reasoning: true },
  { provider: "google", signedCalls: true, flatSchemas: true },
  {
    provider: "moonshot",
    max_tokens_field: "max_completion_tokens",
    sampling: false,
    echo_reasoning: "always",
    bareUnions: true,
  },
  { provider: "deepseek", echo_reasoning: "always" },
  { provider: "groq", max_tokens_field: "max_completion_tokens", echo_reasoning: "never" },
  { provider: "openrouter", nestedEffort: true, search: "plugin" },
  { provider: "openrouter", model: /^anthropic\//, cacheControl: true, cacheTtlMs: 5 * MINUTE },
  { provider: "ollama", price: { input: 0, output: 0 }, model: /^(?!.*[:-]cloud$)/ },
  { provider: "debug", price: { input: 0, output: 0 } },

  { model: /^(mistral|magistral|devstral|codestral|ministral)-/, shortIds: true },
  { model: /^(gpt-([5-9]|\d\d)|o\d)/, sampling: false, reasoning: true, max_tokens_field: "max_completion_tokens" },
  { provider: "openai_codex", max_tokens_field: "none" },

  { model: /^claude-/, sampling: false },
  { model: /^claude-[a-z]+-([5-9]|4-[6-9])/, reasoning: true },
  {
    model: /^claude-opus-5-5$/,
    context_window: 1_000_000,
    max_output_tokens: 128_000,
  },
  { provider: "anthropic", model: /^claude-opus-5-5$/, price: { input: 4, output: 20 } },
  { provider: "anthropic", model: /^claude-sonnet-5-5$/, price: { input: 2, output: 10 } },
];
