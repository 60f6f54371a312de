import type { ModelInfo, ModelRef, Price } from "@cambium/protocol";
import type { Wire } from "../catalog.ts";
import type { ProviderSettings } from "../settings.ts";
import { splitModelName } from "./name.ts";
import { MODEL_TABLE, type Traits } from "./table.ts";

const DEFAULT_RESERVE = 16_384;
const ANTHROPIC_CACHE = { "5m": { ttlMs: 300_000, write: 1.25 }, "1h": { ttlMs: 3_600_000, write: 2 } };

/** The table, then what the server said, then `context_window`, then the model's own entry in `models`. */
export function traitsOf(ref: ModelRef, settings: ProviderSettings, discovered: Traits = {}): Traits {
  const rows = MODEL_TABLE.filter(
    ({ provider, model }) => (provider ?? ref.provider) === ref.provider && (model?.test(ref.model) ?? true),
  );
  const entries = settings.models.filter((entry) => {
    if (typeof entry === "string") return false;
    const named = entry.provider ? { provider: entry.provider, model: entry.id } : splitModelName(entry.id);
    return (named.provider ?? ref.provider) === ref.provider
      ? named.model === ref.model
      : !entry.provider && entry.id === ref.model;
  });
  const window = settings.context_window && { context_window: settings.context_window };
  return Object.assign({}, ...rows, discovered, window, ...entries);
}

export function infoOf(traits: Traits, wire: Wire | undefined, settings: ProviderSettings): ModelInfo {
  const window = traits.context_window ?? null;
  const reserve = settings.reserve_output_tokens ?? Math.min(DEFAULT_RESERVE, Math.floor((window ?? 0) / 8));
  const most = Math.min(window === null ? Infinity : window - reserve, settings.max_input_tokens ?? Infinity);
  const cache = wire === "anthropic" ? ANTHROPIC_CACHE[settings.cache_ttl] : undefined;
  const price = priceOf(traits, cache?.write ?? 1);
  const cacheTtlMs = cache?.ttlMs ?? traits.cacheTtlMs;
  return {
    window,
    maxInputTokens: most === Infinity ? null : most,
    ...(price && { price }),
    ...(cacheTtlMs && { cacheTtlMs }),
  };
}

/** A cache read of unknown price counts as fresh input, so that a spending cap errs on the safe side. */
function priceOf({ price }: Traits, writeFactor: number): Price | undefined {
  if (!price) return undefined;
  const { input, output, cache_read = input, cache_write = input * writeFactor } = price;
  return { input, output, cache_read, cache_write };
}
