import type { ModelRef } from "@cambium/protocol";
import { canonicalProvider, PROVIDERS } from "../catalog.ts";

/** Completes a partly named model, as `--provider` and `--model` do for a resumed session. */
export type ModelSelector = (wanted: {
  flags: { provider?: string | undefined; model?: string | undefined };
  saved: ModelRef;
}) => Promise<ModelRef>;

const NO_PROVIDER: ModelRef = { provider: "debug", model: "echo" };

/** `model provider` and `provider/model` name a provider. Anything else is a model of the provider beside it. */
export function splitModelName(
  name: string,
  providers: readonly string[] = Object.keys(PROVIDERS),
): { model: string; provider?: string } {
  const [model = "", provider] = name.trim().split(/\s+/);
  if (provider) return { model, provider: canonicalProvider(provider) };
  const slash = model.indexOf("/");
  const prefix = canonicalProvider(model.slice(0, Math.max(slash, 0)));
  return providers.includes(prefix) ? { provider: prefix, model: model.slice(slash + 1) } : { model };
}

/** An endpoint belongs to its provider, so it carries over only while the provider stays the same. */
export async function resolveModelName(name: string, beside: ModelRef, select?: ModelSelector): Promise<ModelRef> {
  let named = splitModelName(name);
  if (!named.provider && name.includes("/")) {
    // The prefix may be a provider that the user defined, which only the selector knows.
    const selected = await select?.({ flags: { model: name }, saved: NO_PROVIDER }).catch(() => undefined);
    if (selected && selected.provider !== NO_PROVIDER.provider) named = selected;
  }
  const { model, provider = beside.provider } = named;
  return provider === beside.provider ? { ...beside, model } : { provider, model };
}

export function sameModel(a: ModelRef, b: ModelRef): boolean {
  return a.provider === b.provider && a.model === b.model;
}
