import { join } from "node:path";
import { CambiumError } from "@cambium/protocol";
import {
  type Definition,
  expand,
  fromVariables,
  referencedVariable,
  type Sourced,
  variableNames,
} from "./directory.ts";
import type { Context } from "./selection.ts";
import { given } from "./settings.ts";
import { readUserFile } from "./user-file.ts";

/** The key that the environment or the user's own files give a provider. */
export function configuredKey(context: Context, provider: Definition, ownsSettings: boolean): Sourced | undefined {
  const { settings, env, directory } = context;
  const own = ownsSettings ? expand(settings.api_key, env) : undefined;
  if (own) return { value: own, source: given(env.LLM_API_KEY) ? "LLM_API_KEY" : "api_key" };
  const listed = expand(provider.entry?.api_key, env);
  return (
    fromVariables(provider, "API_KEY", env) ?? (listed ? { value: listed, source: `${directory.file}` } : undefined)
  );
}

/** The key in the `providers.json` that other agents share. */
export async function sharedKey({ env, dirs }: Context, provider: string): Promise<Sourced | undefined> {
  const home = given(env.HOME);
  const source = dirs && (given(env.AXON_PROVIDERS_PATH) ?? (home && join(home, ".config", "agent", "providers.json")));
  const text = source && readUserFile(source);
  if (!source || !text) return undefined;
  const { parseSharedKeys } = await import("./providers-file.ts");
  const value = expand(parseSharedKeys(text, source).find(({ name }) => name === provider)?.api_key, env);
  return value ? { value, source } : undefined;
}

/** Gateways are commonly given `OPENAI_API_KEY`, unless `OPENAI_BASE_URL` says that it is for another host. */
export function borrowedKey({ env, directory }: Context, provider: string, endpoint: string): Sourced | undefined {
  if (provider !== "openai_compatible") return undefined;
  const home = given(env.OPENAI_BASE_URL);
  if (home && URL.parse(home)?.origin !== URL.parse(endpoint)?.origin) return undefined;
  return fromVariables(directory.get("openai"), "API_KEY", env);
}

/** An HTTP client would quote a bad header in its error, and so print the key. */
export function checkedKey({ value, source }: Sourced): string {
  if (/^[\x20-\x7e]+$/.test(value)) return value;
  throw new CambiumError(
    "config",
    `The key in ${source} holds a line break or a character outside ASCII. Copy it again.`,
  );
}

export function missingKey({ directory }: Context, provider: Definition): CambiumError {
  const unset = referencedVariable(provider.entry?.api_key ?? "");
  const [variable] = variableNames(provider, "API_KEY");
  const login = `"cambium auth login ${provider.name}"`;
  if (unset)
    return new CambiumError(
      "config",
      `No key for ${provider.name}: ${directory.file} reads $${unset}, which is not set. Export it.`,
    );
  if (provider.oauth) return new CambiumError("config", `Not signed in to ${provider.name}. Run ${login}.`);
  return new CambiumError("config", `No key for ${provider.name}. Set ${variable} or run ${login}.`);
}
