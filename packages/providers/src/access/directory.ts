import { CambiumError } from "@cambium/protocol";
import { PROVIDERS, type ProviderRow } from "../catalog.ts";
import type { OAuthConfig, ProviderEntry } from "./providers-file.ts";
import { type Environment, given } from "./settings.ts";

/** A provider: its built-in row, if it has one, under the user's entry, if there is one. */
export interface Definition extends Omit<ProviderRow, "oauth"> {
  name: string;
  oauth?: OAuthConfig;
  entry?: ProviderEntry;
}

/** The built-in providers and the user's own. */
export interface Directory {
  /** Where the user's entries are, or would be. */
  file: string | undefined;
  known: ReadonlyMap<string, Definition>;
  /** A name that nothing defines is a chat-completions gateway, for which the user must give an endpoint. */
  get(name: string): Definition;
}

export async function createDirectory(file: string | undefined, text: string | undefined): Promise<Directory> {
  const entries = file && text ? (await import("./providers-file.ts")).parseProvidersFile(text, file) : [];
  const known = new Map(Object.keys(PROVIDERS).map((name) => [name, define(name)]));
  for (const entry of entries) known.set(entry.name, define(entry.name, entry));
  return { file, known, get: (name) => known.get(name) ?? define(name) };
}

function define(name: string, entry?: ProviderEntry): Definition {
  const builtIn = Object.hasOwn(PROVIDERS, name) ? PROVIDERS[name] : undefined;
  const gateway: ProviderRow = { wire: "chat", envPrefixes: [name.toUpperCase().replace(/\W/g, "_")] };
  const { oauth, ...row } = builtIn ?? gateway;
  // An entry that names its own issuer replaces the built-in endpoints, so that no two servers share one flow.
  const inherited = entry?.oauth?.issuer ? undefined : oauth;
  return {
    ...row,
    name,
    wire: entry?.wire ?? row.wire,
    keyless: entry?.keyless ?? row.keyless ?? false,
    ...(entry && { entry }),
    ...((oauth ?? entry?.oauth) && { oauth: { ...inherited, scopes: oauth?.scopes?.slice(), ...entry?.oauth } }),
  };
}

export interface Sourced {
  value: string;
  /** Where the user put it, for messages. */
  source: string;
}

export function variableNames({ envPrefixes }: Pick<Definition, "envPrefixes">, suffix: string): string[] {
  return envPrefixes.map((prefix) => `${prefix}_${suffix}`);
}

/** The first of a provider's variables with this suffix that is set. */
export function fromVariables(provider: Definition, suffix: string, env: Environment): Sourced | undefined {
  for (const source of variableNames(provider, suffix)) {
    const value = given(env[source]);
    if (value) return { value, source };
  }
  return undefined;
}

/** The variable that a value written `$NAME` or `${NAME}` stands for. */
export function referencedVariable(value: string): string | undefined {
  return /^\$\{?(\w+)\}?$/.exec(value.trim())?.[1];
}

/** A value from a file, or that of the variable which it names. */
export function expand(value: string | null | undefined, env: Environment): string | undefined {
  const variable = referencedVariable(value ?? "");
  return given(variable ? env[variable] : value);
}

/** As `expand`, for a value whose absence must not be passed over. */
export function expandOrFail(value: string, env: Environment, source: string): string {
  const variable = referencedVariable(value);
  const expanded = expand(value, env);
  if (variable && !expanded)
    throw new CambiumError("config", `${source} reads $${variable}, which is not set. Export it.`);
  return expanded ?? "";
}
