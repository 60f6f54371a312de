import { type Definition, type Directory, fromVariables } from "./directory.ts";
import { isLoopback } from "./endpoint.ts";
import { type Environment, given } from "./settings.ts";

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

/** The providers that the environment speaks of: those with a key first, and of these the ones that have a model. */
export function providersInEnvironment(directory: Directory, env: Environment): Definition[] {
  const rank = (provider: Definition): number => {
    const hasModel = provider.defaultModel ?? fromVariables(provider, "MODEL", env) ?? given(provider.entry?.model);
    if (fromVariables(provider, "API_KEY", env)) return hasModel ? 3 : 2;
    return fromVariables(provider, "BASE_URL", env) || (provider.keyless && fromVariables(provider, "MODEL", env))
      ? 1
      : 0;
  };
  return [...directory.known.values()].filter(rank).sort((a, b) => rank(b) - rank(a));
}
