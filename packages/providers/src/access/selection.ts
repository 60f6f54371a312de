import { CambiumError, type ModelRef } from "@cambium/protocol";
import { canonicalProvider } from "../catalog.ts";
import {
  type Definition,
  type Directory,
  expand,
  expandOrFail,
  fromVariables,
  type Sourced,
  variableNames,
} from "./directory.ts";
import { isLoopback, ollamaHostUrl, parseEndpoint } from "./endpoint.ts";
import { providerOfEndpoint, providerOfKey, providerOfModel, providersInEnvironment } from "./infer.ts";
import { type AccessOptions, given } from "./settings.ts";

export interface ModelFlags {
  provider?: string | undefined;
  model?: string | undefined;
  baseUrl?: string | undefined;
}

export interface Wanted {
  flags?: ModelFlags | undefined;
  /** The model of the session that is being resumed, or switched away from. */
  saved?: ModelRef | undefined;
}

export interface Context extends AccessOptions {
  directory: Directory;
}

const GATEWAY = "openai_compatible";

/** Reads `provider/model`, unless the provider in use is one whose own model ids have slashes. */
export function splitModel(directory: Directory, model: string | undefined, current: string | undefined): ModelFlags {
  const [, prefix = "", rest] = /^([\w.-]+)\/(.+)$/.exec(model ?? "") ?? [];
  const provider = canonicalProvider(prefix);
  if (!directory.known.has(provider)) return { model };
  const inUse = current === undefined ? undefined : directory.get(current);
  const hostsOthers = inUse && !inUse.family && !inUse.defaultModel;
  // Hosts also file models under their own name, as in `openrouter/auto`.
  const ownId = provider === current && provider !== GATEWAY && provider !== "ollama" && !rest?.includes("/");
  if (hostsOthers && provider !== "debug" && (provider !== current || ownId)) return { model };
  return { provider, model: rest };
}

/** `provider` and `model` of the settings, with a model written as `provider/model` taken apart. */
function configured({ settings, directory, env }: Context): ModelFlags {
  const named = given(settings.provider);
  const provider = named && canonicalProvider(named);
  const model = given(settings.model);
  const split = splitModel(
    directory,
    model,
    provider ?? hostInUse(directory, env, given(settings.base_url), given(settings.api_key)),
  );
  // A project may set `model` before it is trusted, and that must not move the session off a named provider.
  return provider && split.provider !== provider ? { provider, model } : split;
}

/** The provider that will be inferred, where that decides how a model id with a slash is read. */
export function hostInUse(
  directory: Directory,
  env: Context["env"],
  baseUrl?: string,
  key?: string,
): string | undefined {
  if (baseUrl) return providerOfEndpoint(directory, baseUrl) ?? GATEWAY;
  return providerOfKey(directory, key) ?? providersInEnvironment(directory, env)[0]?.name;
}

function setByEnvironment({ env }: Context, key: "MODEL" | "BASE_URL"): boolean {
  return Boolean(given(env[`LLM_${key}`]) ?? given(env[`CAMBIUM_${key}`]));
}

/**
 * The one provider that the settings `model`, `base_url` and `api_key` speak of. No other provider sees them, so
 * changing the provider carries none of them across.
 */
export function ownerOfSettings(context: Context, { flags = {}, saved }: Wanted): string | undefined {
  const { settings, directory, env } = context;
  const { provider, model } = configured(context);
  const [baseUrl, key] = [given(settings.base_url), given(settings.api_key)];
  // Only the user's own word may decide where an unlabelled key goes, and a file's `model` can be a project's.
  const telling = !key || setByEnvironment(context, "MODEL");
  if (provider && (given(settings.provider) || telling)) return provider;

  const endpoint = baseUrl ?? flags.baseUrl;
  if (endpoint) {
    const host = providerOfEndpoint(directory, endpoint);
    if (flags.provider) return host && baseUrl && flags.provider !== GATEWAY ? host : flags.provider;
    const sameEndpoint =
      saved?.baseUrl && (endpoint.startsWith(saved.baseUrl) || (!host && (model ?? saved.model) === saved.model));
    if (saved && (!baseUrl || sameEndpoint)) return saved.provider;
    const local =
      !model && !flags.model && isLoopback(endpoint) ? providersInEnvironment(directory, env)[0]?.name : undefined;
    return host ?? local ?? GATEWAY;
  }
  if (!key && !model) return undefined;
  const chosen = flags.provider ?? saved?.provider;
  if (chosen === GATEWAY) return chosen;
  const maker = providerOfKey(directory, key) ?? (telling ? providerOfModel(directory, model) : undefined);
  if (!key && !chosen) return undefined;
  const redirected = providersInEnvironment(directory, env).find((each) => fromVariables(each, "BASE_URL", env));
  return maker ?? chosen ?? providerOfModel(directory, flags.model) ?? redirected?.name;
}

/** With nothing named: the model's maker if it can be reached, or else the first provider that can. */
export function inferProvider(context: Context, flags: ModelFlags, reachable: readonly Definition[]): string {
  const { settings, directory, env } = context;
  if (given(settings.api_key)) {
    throw new CambiumError(
      "config",
      'A key is set (LLM_API_KEY or api_key), but not whose it is. Set LLM_PROVIDER or "provider", or pass --provider.',
    );
  }
  const maker = providerOfModel(directory, flags.model ?? given(settings.model));
  const usable = maker
    ? (reachable.find(({ name }) => name === maker) ??
      reachable.find((each) => !each.family || fromVariables(each, "BASE_URL", env)))
    : reachable[0];
  const provider = usable?.name ?? maker;
  if (provider) return provider;
  const model = flags.model ?? given(settings.model);
  throw new CambiumError(
    "config",
    `${model ? `No provider is set up for the model "${model}"` : "No model is set up"}. Export a key (ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, …), run "cambium auth login <provider>", ` +
      'or name a local model with --provider ollama --model NAME. "cambium demo" needs no key.',
  );
}

/** The endpoint that the current configuration names for a provider. */
export function configuredEndpoint(
  context: Context,
  provider: Definition,
  owner: string | undefined,
): string | undefined {
  const { settings, env, directory } = context;
  const own = provider.name === owner ? given(settings.base_url) : undefined;
  const setting = own ? { value: own, source: given(env.LLM_BASE_URL) ? "LLM_BASE_URL" : "base_url" } : undefined;
  // A provider's variable outranks a file, but does not part a key from the endpoint that it was written with.
  const firm = setByEnvironment(context, "BASE_URL") || given(settings.api_key) ? setting : undefined;
  const listed = (): Sourced | undefined => {
    const source = `base_url of "${provider.name}" in ${directory.file}`;
    const value = given(provider.entry?.base_url);
    return value ? { value: expandOrFail(value, env, source), source } : undefined;
  };
  const host = provider.name === "ollama" ? given(env.OLLAMA_HOST) : undefined;
  const bound = host ? { value: ollamaHostUrl(host), source: "OLLAMA_HOST" } : undefined;
  const named = firm ?? fromVariables(provider, "BASE_URL", env) ?? setting ?? listed() ?? bound;
  return named && parseEndpoint(named.value, provider.wire, named.source);
}

export function configuredModel(context: Context, provider: Definition, owner: string | undefined): string {
  const setting = provider.name === owner ? configured(context).model : undefined;
  const model =
    (setByEnvironment(context, "MODEL") ? setting : undefined) ??
    fromVariables(provider, "MODEL", context.env)?.value ??
    setting ??
    expand(provider.entry?.model, context.env) ??
    provider.defaultModel;
  if (model) return model;
  const [variable] = variableNames(provider, "MODEL");
  throw new CambiumError(
    "config",
    `The provider ${provider.name} has no default model. Pass --model NAME or set ${variable}.`,
  );
}

export function missingEndpoint({ directory }: Context, provider: Definition): CambiumError {
  const [variable] = variableNames(provider, "BASE_URL");
  return new CambiumError(
    "config",
    directory.known.has(provider.name)
      ? `The provider ${provider.name} has no endpoint. Pass --base-url URL, or set ${variable} or "base_url".`
      : `Unknown provider "${provider.name}". Use one of ${[...directory.known.keys()].join(", ")}, or give its endpoint with --base-url URL.`,
  );
}
