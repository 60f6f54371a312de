import { canonicalProvider } from "../catalog.ts";
import { splitModelName } from "../models/name.ts";
import type { Directory } from "./directory.ts";

export interface ModelName {
  provider?: string | undefined;
  model?: string | undefined;
}

/** Reads `provider/model`. Where `current` serves other makers' models, whose ids have slashes, the id stays whole. */
export function splitModel(directory: Directory, name: string | undefined, current: string | undefined): ModelName {
  const [, prefix = "", model = ""] = /^([\w.-]+)\/(.+)$/.exec(name ?? "") ?? [];
  const provider = canonicalProvider(prefix);
  if (!directory.known.has(provider)) return { model: name };
  const hostsOthers = current !== undefined && !directory.get(current).defaultModel && !directory.get(current).family;
  // Hosts file models under their makers, and some under their own name, as in `openrouter/auto`.
  const isMaker =
    directory.get(provider).family ||
    (/^(openrouter|groq)$/.test(provider) && !model.includes("/") && provider === current);
  return hostsOthers && isMaker ? { model: name } : { provider, model };
}

/** A name from `model_map` as a value for the `model` setting, or nothing if it is not `configured`'s model. */
export function asModelSetting(name: string | undefined, configured: string | null | undefined): string | undefined {
  const { provider, model } = splitModelName(name ?? "");
  if (!provider) return name;
  if (!configured) return `${provider}/${model}`;
  return canonicalProvider(provider) === canonicalProvider(configured) ? model : undefined;
}
