import { CambiumError } from "@cambium/protocol";
import type { Context } from "./context.ts";
import { type Definition, expand, expandOrFail, fromVariables, type Sourced, variableNames } from "./directory.ts";
import { ollamaHostUrl, parseEndpoint } from "./endpoint.ts";
import { splitModel } from "./model-name.ts";
import { given } from "./settings.ts";

/** What to call a setting in a message: the variable that set it, if one did. */
export function sourceOf({ env }: Context, key: "base_url" | "api_key"): string {
  return [`CAMBIUM_${key}`, `LLM_${key}`].map((name) => name.toUpperCase()).find((name) => given(env[name])) ?? key;
}

/** The endpoint that the current configuration names for a provider. */
export function configuredEndpoint(
  context: Context,
  provider: Definition,
  owner: string | undefined,
): string | undefined {
  const { settings, env, directory } = context;
  const own = provider.name === owner ? given(settings.base_url) : undefined;
  const setting = own ? { value: own, source: sourceOf(context, "base_url") } : undefined;
  // A key is not parted from the endpoint that it was written with.
  const firm = !context.fromFile?.includes("base_url") || given(settings.api_key) ? setting : undefined;
  const listed = (): Sourced | undefined => {
    const source = `base_url of "${provider.name}" in ${directory.file}`;
    const value = given(provider.entry?.base_url);
    // An installed preset repeats the usual endpoint, which must not pull a resumed session off its own.
    return value && value !== provider.baseUrl ? { value: expandOrFail(value, env, source), source } : undefined;
  };
  const host = provider.name === "ollama" ? given(env.OLLAMA_HOST) : undefined;
  const bound = host ? { value: ollamaHostUrl(host), source: "OLLAMA_HOST" } : undefined;
  const named = firm ?? fromVariables(provider, "BASE_URL", env) ?? setting ?? bound ?? listed();
  return named && parseEndpoint(named.value, provider.wire, named.source);
}

export function configuredModel(context: Context, provider: Definition, owner: string | undefined): string {
  const { settings, env, directory } = context;
  const written = provider.name === owner ? given(settings.model) : undefined;
  const split = splitModel(directory, written, provider.name);
  // A server that is addressed as a maker's API can still have ids such as `openai/gpt-oss-120b`.
  const serversOwnId = provider.family && given(settings.base_url);
  const setting = split.provider === provider.name && !serversOwnId ? split.model : written;
  const model =
    (context.fromFile?.includes("model") ? undefined : setting) ??
    fromVariables(provider, "MODEL", env)?.value ??
    setting ??
    expand(provider.entry?.model, env) ??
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
