import type { ModelRef } from "@cambium/protocol";
import { canonicalProvider } from "../catalog.ts";
import type { Context } from "./context.ts";
import { expand } from "./directory.ts";
import { isLoopback } from "./endpoint.ts";
import {
  inferProvider,
  isRedirected,
  providerOfEndpoint,
  providerOfKey,
  providerOfModel,
  providersAtHand,
} from "./infer.ts";
import { type ModelName, splitModel } from "./model-name.ts";
import { given } from "./settings.ts";

export interface ModelFlags extends ModelName {
  baseUrl?: string | undefined;
}

const GATEWAY = "openai_compatible";

/**
 * The one provider that the settings `model`, `base_url` and `api_key` speak of. No other provider sees them, so
 * changing the provider carries none of them across. Unless `provider` names it, it is told from what they hold.
 */
export function ownerOfSettings(context: Context, flags: ModelFlags = {}, saved?: ModelRef): string | undefined {
  const { settings, directory, env } = context;
  const named = given(settings.provider);
  if (named) return canonicalProvider(named);
  const key = expand(settings.api_key, env);
  const endpoint = given(settings.base_url) ?? flags.baseUrl;
  const usual = endpoint
    ? (providerOfEndpoint(directory, endpoint) ?? GATEWAY)
    : (providerOfKey(directory, key) ?? providersAtHand(context)[0]?.name);
  const { provider, model } = splitModel(directory, context.trustedModel, flags.provider ?? usual);
  if (provider) return provider;
  if (endpoint) return ownerOfEndpoint(context, endpoint, model ?? flags.model, flags, saved);

  // A gateway takes any maker's key and serves any maker's model.
  if (flags.provider === GATEWAY) return GATEWAY;
  const chosen = flags.provider ?? saved?.provider;
  const maker = providerOfModel(directory, model);
  if (!key) {
    if (!chosen) return inferProvider(context, flags.model ?? model);
    if (saved && saved.model === model) return saved.provider;
    return (maker ? undefined : flags.provider) ?? inferProvider(context, model) ?? chosen;
  }
  const redirected = providersAtHand(context).find((each) => isRedirected(context, each))?.name;
  const sameGateway = saved?.provider === GATEWAY && saved.model === model ? GATEWAY : undefined;
  return (
    sameGateway ??
    providerOfKey(directory, key) ??
    maker ??
    chosen ??
    providerOfModel(directory, flags.model) ??
    redirected
  );
}

function ownerOfEndpoint(
  context: Context,
  endpoint: string,
  model: string | undefined,
  flags: ModelFlags,
  saved: ModelRef | undefined,
): string {
  const host = providerOfEndpoint(context.directory, endpoint);
  const chosen = flags.provider ?? saved?.provider;
  if (chosen && flags.baseUrl === endpoint) return chosen;
  // The settings have not changed since they chose this session's gateway, so they are not for the flag's provider.
  if (saved?.provider === GATEWAY && saved.model === model && saved.baseUrl === endpoint.replace(/\/$/, ""))
    return GATEWAY;
  if (flags.provider)
    return flags.provider === GATEWAY || isLoopback(endpoint) ? flags.provider : (host ?? flags.provider);
  if (saved?.baseUrl) {
    const sameServer = URL.parse(endpoint)?.origin === URL.parse(saved.baseUrl)?.origin;
    if (sameServer || (!host && (model ?? saved.model) === saved.model)) return saved.provider;
  }
  // A vendor's key in the environment is lent to a server on this machine, never to a host that was not named with it.
  const local = !model && isLoopback(endpoint) ? providersAtHand(context)[0]?.name : undefined;
  return host ?? local ?? GATEWAY;
}
