import { CambiumError } from "@cambium/protocol";
import type { Context } from "./context.ts";
import { type Definition, type Directory, expand, fromVariables } from "./directory.ts";
import { isLoopback } from "./endpoint.ts";
import { given } from "./settings.ts";

function first(directory: Directory, test: (provider: Definition) => unknown): string | undefined {
  return directory.known.values().find(test)?.name;
}

export function providerOfModel(directory: Directory, model: string | undefined): string | undefined {
  return model ? first(directory, ({ family }) => family?.test(model)) : undefined;
}

export function providerOfKey(directory: Directory, key: string | undefined): string | undefined {
  return first(directory, ({ keyPrefix }) => keyPrefix && key?.startsWith(keyPrefix));
}

export function providerOfEndpoint(directory: Directory, endpoint: string): string | undefined {
  const url = URL.parse(endpoint);
  if (isLoopback(endpoint)) return url?.port === "11434" ? "ollama" : undefined;
  return first(directory, ({ baseUrl }) => baseUrl && new URL(baseUrl).origin === url?.origin);
}

/** It has an endpoint of the user's, where any model may be served. */
export function isRedirected({ env }: Context, provider: Definition): boolean {
  const listed = given(provider.entry?.base_url);
  return Boolean(fromVariables(provider, "BASE_URL", env) ?? (listed && listed !== provider.baseUrl));
}

/** The providers that the user has set up: the environment's before those on disk, and those with a model first. */
export function providersAtHand(context: Context, model?: string): Definition[] {
  const { directory, env, store } = context;
  const stored = new Set(store?.slots().map(({ provider }) => provider));
  const rank = (provider: Definition): number => {
    const chosenModel = fromVariables(provider, "MODEL", env) ?? expand(provider.entry?.model, env);
    const ready = model
      ? 0
      : fromVariables(provider, "MODEL", env)
        ? 10
        : (chosenModel ?? provider.defaultModel)
          ? 5
          : 0;
    if (fromVariables(provider, "API_KEY", env)) return ready + 4;
    if (fromVariables(provider, "BASE_URL", env) || (provider.keyless && chosenModel)) return ready + 3;
    if (stored.has(provider.name) || expand(provider.entry?.api_key, env)) return ready + 2;
    return isRedirected(context, provider) ? ready + 1 : 0;
  };
  return [...directory.known.values()].filter(rank).sort((a, b) => rank(b) - rank(a));
}

/** With no provider named: the model's maker if that is set up, or else the first provider that could serve it. */
export function inferProvider(context: Context, model: string | undefined): string | undefined {
  const atHand = providersAtHand(context, model);
  const maker = providerOfModel(context.directory, model);
  if (!maker) return atHand[0]?.name;
  return (
    (atHand.find(({ name }) => name === maker) ?? atHand.find((each) => isRedirected(context, each)))?.name ?? maker
  );
}

export function missingProvider({ settings }: Context, model: string | undefined): CambiumError {
  const how = 'Set LLM_PROVIDER or "provider", or pass --provider';
  if (given(settings.api_key))
    return new CambiumError("config", `A key is set (LLM_API_KEY or api_key), but not whose it is. ${how}.`);
  if (model) return new CambiumError("config", `No provider is set up for the model "${model}". ${how}.`);
  return new CambiumError(
    "config",
    'No model is set up. Export a key (ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, …), run "cambium auth login <provider>", ' +
      'or name a local model with --provider ollama --model NAME. "cambium demo" needs no key.',
  );
}
