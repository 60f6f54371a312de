import { costOf, type ModelInfo, type ModelRef, type Price, type Usage } from "@cambium/protocol";
import { canonicalProvider, type Wire } from "../catalog.ts";
import type { ModelEntry, ProviderSettings } from "../settings.ts";
import { splitModelName } from "./name.ts";
import { MODEL_TABLE, type Traits } from "./table.ts";

const DEFAULT_RESERVE = 16_384;
const ANTHROPIC_CACHE = { "5m": { ttlMs: 300_000, write: 1.25 }, "1h": { ttlMs: 3_600_000, write: 2 } };

/** The table, then what the server said, then `context_window`, then the model's own entry in `models`. */
export function traitsOf(ref: ModelRef, settings: ProviderSettings, discovered: Traits = {}): Traits {
  const rows = MODEL_TABLE.filter(
    ({ provider, model }) => (provider ?? ref.provider) === ref.provider && (model?.test(ref.model) ?? true),
  );
  const entries = settings.models.filter((entry) => typeof entry !== "string" && describes(entry, ref));
  const window = settings.context_window && { context_window: settings.context_window, maxInputTokens: undefined };
  return Object.assign({}, ...rows, discovered, window, ...entries);
}

function describes({ id, provider }: ModelEntry, ref: ModelRef): boolean {
  if (provider) return canonicalProvider(provider) === ref.provider && id === ref.model;
  const named = splitModelName(id, [ref.provider]);
  return id === ref.model || (named.provider === ref.provider && named.model === ref.model);
}

export function infoOf(traits: Traits, wire: Wire | undefined, settings: ProviderSettings): ModelInfo {
  const window = traits.context_window ?? null;
  const reserve = settings.reserve_output_tokens ?? Math.min(DEFAULT_RESERVE, Math.floor((window ?? 0) / 8));
  const bounds = [window && window - reserve, traits.maxInputTokens, settings.max_input_tokens];
  const most = Math.min(...bounds.map((bound) => bound ?? Infinity));
  const price = priceOf(traits, wire, settings);
  const cacheTtlMs = wire === "anthropic" ? ANTHROPIC_CACHE[settings.cache_ttl].ttlMs : traits.cacheTtlMs;
  return {
    window,
    maxInputTokens: most === Infinity ? null : most,
    ...(price && { price }),
    ...(cacheTtlMs && { cacheTtlMs }),
  };
}

export function costOfRequest(usage: Usage, traits: Traits, wire: Wire, settings: ProviderSettings): number | null {
  const price = priceOf(traits, wire, settings);
  const long = traits.price?.long;
  if (!price || !long || (usage.input_tokens ?? 0) <= long.above) return costOf(usage, price);
  return costOf(usage, {
    input: price.input * long.input,
    cache_read: price.cache_read * long.input,
    cache_write: price.cache_write * long.input,
    output: price.output * long.output,
  });
}

/** A cache read of unknown price counts as fresh input, so that a spending cap errs on the safe side. */
function priceOf({ price }: Traits, wire: Wire | undefined, settings: ProviderSettings): Price | undefined {
  if (!price) return undefined;
  const writeFactor = wire === "anthropic" ? ANTHROPIC_CACHE[settings.cache_ttl].write : 1;
  const { input, output, cache_read = input, cache_write = input * writeFactor } = price;
  return { input, output, cache_read, cache_write };
}
