import { join } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { sourceOf } from "./configured.ts";
import type { Context } from "./context.ts";
import {
  type Definition,
  expand,
  fromVariables,
  referencedVariable,
  type Sourced,
  variableNames,
} from "./directory.ts";
import { providerOfKey } from "./infer.ts";
import { type Credential, DEFAULT_SLOT, loginCommand } from "./secret-store.ts";
import { given } from "./settings.ts";
import { readUserFile } from "./user-file.ts";

export interface Found {
  value: Credential;
  /** The variable, setting or file that holds it. */
  source: string;
}

export interface KeyQuery {
  provider: Definition;
  slot: string;
  /** The provider that the `api_key` setting belongs to. */
  owner: string | undefined;
  /** Where the key is about to go. */
  endpoint: string | undefined;
}

/** A provider's credential: from the environment first, and then from disk. A named slot never borrows another's. */
export async function findCredential(
  context: Context,
  { provider, slot, owner, endpoint }: KeyQuery,
): Promise<Found | undefined> {
  const { env, directory, store } = context;
  const found = (value: Credential | undefined, source: string | undefined): Found | undefined =>
    value && source ? { value, source } : undefined;
  const at = { provider: provider.name, slot };
  const stored = (): Found | undefined => found(store?.read(at), store?.pathOf(at));
  const exported = fromVariables(provider, keySuffix(slot), env);
  if (slot !== DEFAULT_SLOT) return exported ?? stored();
  return (
    (owner === provider.name ? generalKey(context, provider, endpoint) : undefined) ??
    exported ??
    found(expand(provider.entry?.api_key, env), directory.file) ??
    stored() ??
    (await sharedKey(context, provider.name)) ??
    borrowedKey(context, provider.name, endpoint)
  );
}

/** The `api_key` setting, unless it is plainly one vendor's and would go to another vendor's own host. */
function generalKey(context: Context, provider: Definition, endpoint: string | undefined): Sourced | undefined {
  const value = expand(context.settings.api_key, context.env);
  const foreign = (providerOfKey(context.directory, value) ?? provider.name) !== provider.name;
  if (!value || (foreign && endpoint === provider.baseUrl)) return undefined;
  return { value, source: sourceOf(context, "api_key") };
}

function keySuffix(slot: string): string {
  return slot === DEFAULT_SLOT ? "API_KEY" : `API_KEY_${slot.toUpperCase().replace(/\W/g, "_")}`;
}

/** The key in the `providers.json` that other agents share. */
async function sharedKey({ env, dirs }: Context, provider: string): Promise<Sourced | undefined> {
  const home = given(env.HOME);
  const source = dirs && (given(env.AXON_PROVIDERS_PATH) ?? (home && join(home, ".config", "agent", "providers.json")));
  const text = source && readUserFile(source);
  if (!source || !text) return undefined;
  const { parseSharedKeys } = await import("./providers-file.ts");
  const value = expand(parseSharedKeys(text, source).find(({ name }) => name === provider)?.api_key, env);
  return value ? { value, source } : undefined;
}

/** Gateways are commonly given `OPENAI_API_KEY`, unless `OPENAI_BASE_URL` says that it is for another host. */
function borrowedKey({ env, directory }: Context, provider: string, endpoint: string | undefined): Sourced | undefined {
  if (provider !== "openai_compatible" || !endpoint) return undefined;
  const home = given(env.OPENAI_BASE_URL);
  if (home && URL.parse(home)?.origin !== URL.parse(endpoint)?.origin) return undefined;
  return fromVariables(directory.get("openai"), "API_KEY", env);
}

/** An HTTP client would quote a bad header in its error, and so print the key. */
export function headerSafe(value: string, what: string): string {
  if (/^[\x20-\x7e]*$/.test(value)) return value;
  throw new CambiumError("config", `${what} holds a line break or a character outside ASCII. Copy it again.`);
}

export function missingKey({ directory, store }: Context, provider: Definition, slot: string): CambiumError {
  const { name } = provider;
  const [variable] = variableNames(provider, keySuffix(slot));
  const login = loginCommand({ provider: name, slot });
  const fix = store ? `Set ${variable} or run ${login}.` : `Set ${variable}.`;
  if (slot !== DEFAULT_SLOT)
    return new CambiumError("config", `The route asks for the key "${slot}" of ${name}, which is not set. ${fix}`);
  const unset = referencedVariable(provider.entry?.api_key ?? "");
  if (unset)
    return new CambiumError(
      "config",
      `No key for ${name}: ${directory.file} reads $${unset}, which is not set. Export it.`,
    );
  return new CambiumError(
    "config",
    provider.oauth && store ? `Not signed in to ${name}. Run ${login}.` : `No key for ${name}. ${fix}`,
  );
}
