import { onlyLower, type SettingsOf, setting } from "@cambium/protocol";
import * as z from "zod";

const count = (): z.ZodInt => z.int().positive();
/** Node's timers fire at once when given more than this. */
export const LONGEST_WAIT_MS = 2 ** 31 - 1;

const modelEntry = z.strictObject({
  id: z.string().trim().min(1),
  provider: z.string().min(1).optional(),
  context_window: count().optional(),
  max_output_tokens: count().optional(),
  price: z
    .strictObject({
      input: z.number().min(0),
      output: z.number().min(0),
      cache_read: z.number().min(0).optional(),
      cache_write: z.number().min(0).optional(),
      /** A prompt of more than `above` tokens multiplies the prices of input and of output by these factors. */
      long: z.strictObject({ above: count(), input: z.number().min(0), output: z.number().min(0) }).optional(),
    })
    .optional(),
  images: z.boolean().optional(),
  sampling: z.boolean().optional(),
  reasoning: z.boolean().optional(),
  echo_reasoning: z.enum(["as_received", "always", "never"]).optional(),
  max_tokens_field: z.enum(["max_tokens", "max_completion_tokens", "none"]).optional(),
});
export type ModelEntry = z.output<typeof modelEntry>;

const rateLimit = z.strictObject({
  requests_per_minute: count().optional(),
  tokens_per_minute: count().optional(),
  tokens_per_hour: count().optional(),
});
export type RateLimit = z.output<typeof rateLimit>;

const modelName = z.string().trim().min(1);

export const providerSettings = {
  temperature: setting(z.number().min(0).max(2).optional(), {
    description: "Sampling temperature, sent only to models that take one.",
    project: "free",
  }),
  reasoning_effort: setting(z.string().trim().min(1).optional(), {
    description: "How hard the model thinks, in the provider's own levels, such as low, medium or high.",
    project: "free",
  }),
  max_tokens: setting(count().optional(), { description: "The output budget of one reply.", project: onlyLower }),
  context_window: setting(count().optional(), {
    description: "The model's window in tokens, when the known one is missing or wrong.",
    project: "free",
  }),
  max_input_tokens: setting(count().optional(), {
    description: "No request with a larger prompt is sent.",
    project: onlyLower,
  }),
  reserve_output_tokens: setting(z.int().min(0).optional(), {
    description: "The part of the window that a prompt must leave for the reply.",
    project: "free",
  }),
  timeout_ms: setting(count().max(LONGEST_WAIT_MS).default(600_000), {
    description: "How long to wait for a model's first byte, and for each later one.",
    project: "free",
  }),
  max_retries: setting(z.int().min(0).max(100).default(4), {
    description: "How often a request that failed for a passing reason is sent again.",
    project: onlyLower,
  }),
  retry_delay_ms: setting(z.int().min(0).default(500), {
    description: "The wait before the first retry. It doubles each time, unless the provider names its own.",
  }),
  max_retry_delay_ms: setting(z.int().min(0).max(120_000).default(30_000), {
    description: "The longest that the doubling makes that wait.",
  }),
  cache_ttl: setting(z.enum(["5m", "1h"]).default("5m"), {
    description: "How long Anthropic keeps the prompt cache. An hour costs more to write.",
  }),
  provider_web_search: setting(z.boolean().default(false), {
    description: "Lets the provider search the web itself, where it can.",
    project: (wanted) => (wanted ? undefined : false),
  }),
  models: setting(z.array(z.union([modelName, modelEntry])).default([]), {
    description: "Models to offer in /model, with any facts that add to or correct the model table.",
    merge: "add",
  }),
  fallback: setting(z.array(modelName).default([]), {
    description: "Models to use, in order, while the session's model is out of rate or quota.",
  }),
  fallback_cooldown_minutes: setting(z.number().min(0).default(30), {
    description: "How long a model that hit a limit is passed over, when its provider does not say when to come back.",
    project: "free",
  }),
  rate_limits: setting(z.record(z.string(), rateLimit).default({}), {
    description: "For each provider, limits that requests wait for instead of exceeding.",
  }),
  model_map: setting(z.strictObject({ cloud: modelName.optional(), local: modelName.optional() }).default({}), {
    description: "With both set, a session moves to the local model for good once it reads a personal path.",
    project: "never",
  }),
  local_models: setting(z.array(modelName).default([]), {
    description: "Candidates for model_map.local when it is not set; the first that is installed is used.",
    project: "never",
  }),
};

export type ProviderSettings = SettingsOf<typeof providerSettings>;

/** Fills in the defaults, for a caller that has no configuration cascade. */
export function parseProviderSettings(given: z.input<z.ZodObject<typeof providerSettings>> = {}): ProviderSettings {
  return z.object(providerSettings).parse(given);
}
