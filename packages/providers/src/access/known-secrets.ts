import { PROVIDERS } from "../catalog.ts";
import type { Context } from "./context.ts";
import { expand, referencedVariable, variableNames } from "./directory.ts";
import { secretsOf } from "./secret-store.ts";
import { type AccessOptions, given } from "./settings.ts";

type Known = AccessOptions & Partial<Context>;

// Anything shorter is a placeholder for a keyless server, and could equal an innocent variable.
const MIN_KEY_LENGTH = 8;

/** The credentials in the user's files as they are written, which may be `$NAME`. */
function written({ settings, directory }: Known): string[] {
  const listed = [...(directory?.known.values() ?? [])].flatMap(({ entry }) => [
    entry?.api_key,
    entry?.oauth?.client_secret,
    ...Object.entries(entry?.headers ?? {}).flatMap(([name, value]) =>
      /auth|key|token|secret|cookie/i.test(name) ? [value] : [],
    ),
  ]);
  return [settings.api_key, ...listed].flatMap((value) => given(value) ?? []);
}

function declaredVariables(known: Known): string[] {
  const providers = known.directory ? [...known.directory.known.values()] : Object.values(PROVIDERS);
  const usual = providers.flatMap((provider) => variableNames(provider, "API_KEY"));
  const slots = Object.keys(known.env).filter((name) => usual.some((variable) => name.startsWith(`${variable}_`)));
  return [
    "LLM_API_KEY",
    "CAMBIUM_API_KEY",
    ...usual,
    ...slots,
    ...written(known).flatMap((value) => referencedVariable(value) ?? []),
  ];
}

/** What the environment, the user's files and the store hold, whichever provider is in use. */
export function secretsAtHand(known: Known): (string | undefined)[] {
  const { env, store } = known;
  const stored = (store?.slots() ?? []).flatMap((slot) => {
    try {
      return secretsOf(store?.read(slot));
    } catch {
      // A slot that cannot be read is reported when it is needed.
      return [];
    }
  });
  return [
    ...declaredVariables(known).map((name) => given(env[name])),
    ...written(known).map((value) => expand(value, env)),
    ...stored,
  ];
}

/** The variables that are meant for credentials, and any other that holds one of `secrets`. */
export function variablesHolding(known: Known, secrets: readonly string[]): string[] {
  const keys = new Set(secrets.filter(({ length }) => length >= MIN_KEY_LENGTH));
  const copies = Object.keys(known.env).filter((name) => keys.has(given(known.env[name]) ?? ""));
  return [...new Set([...declaredVariables(known), ...copies])];
}
