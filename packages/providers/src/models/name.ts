import type { ModelRef } from "@cambium/protocol";
import { canonicalProvider, PROVIDERS } from "../catalog.ts";

/** `model provider` and `provider/model` name a provider. Anything else is a model of the provider beside it. */
export function splitModelName(name: string): { model: string; provider?: string } {
  const [model = "", provider] = name.trim().split(/\s+/);
  if (provider) return { model, provider: canonicalProvider(provider) };
  const slash = model.indexOf("/");
  const prefix = canonicalProvider(model.slice(0, Math.max(slash, 0)));
  return Object.hasOwn(PROVIDERS, prefix) ? { provider: prefix, model: model.slice(slash + 1) } : { model };
}

/** An endpoint belongs to its provider, so it carries over only while the provider stays the same. */
export function resolveModelName(name: string, beside: ModelRef): ModelRef {
  const { model, provider = beside.provider } = splitModelName(name);
  return provider === beside.provider ? { ...beside, model } : { provider, model };
}

export function sameModel(a: ModelRef, b: ModelRef): boolean {
  return a.provider === b.provider && a.model === b.model;
}
