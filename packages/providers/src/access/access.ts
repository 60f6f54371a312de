import type { ModelRef } from "@cambium/protocol";
import { canonicalProvider, PROVIDERS } from "../catalog.ts";
import type { Connector } from "../connection.ts";
import { expand, loadDirectory, variableNames } from "./directory.ts";
import { isLoopback, parseEndpoint } from "./endpoint.ts";
import { providersInEnvironment } from "./infer.ts";
import { borrowedKey, checkedKey, configuredKey, missingKey, sharedKey } from "./keys.ts";
import {
  type Context,
  configuredEndpoint,
  configuredModel,
  hostInUse,
  inferProvider,
  missingEndpoint,
  ownerOfSettings,
  splitModel,
  type Wanted,
} from "./selection.ts";
import { type AccessOptions, given } from "./settings.ts";

export interface Access {
  /** The model to use. Rejects with a `config` error that names the fix when there is none, or it has no endpoint. */
  select(wanted?: Wanted): Promise<ModelRef>;
  connect: Connector;
  /** Every credential known so far, for masking. */
  secrets(): string[];
  /** The environment variables that hold credentials, which commands must not inherit. */
  secretVariables(): string[];
}

export function createAccess(options: AccessOptions): Access {
  const { settings, env } = options;
  let loading: Promise<Context> | undefined;
  const load = (): Promise<Context> =>
    (loading ??= loadDirectory(options).then((directory) => ({ ...options, directory })));
  const seen = new Set<string>();
  let owner: string | undefined;
  const flagged = new Map<string, string>();
  const secretVariables = (): string[] => [
    "LLM_API_KEY",
    "CAMBIUM_API_KEY",
    ...Object.values(PROVIDERS).flatMap((row) => variableNames(row, "API_KEY")),
  ];

  return {
    async select({ flags: raw = {}, saved } = {}) {
      const context = await load();
      const { directory } = context;
      const named = given(raw.provider);
      const flags = {
        baseUrl: given(raw.baseUrl),
        model: given(raw.model),
        provider: named && canonicalProvider(named),
      };
      if (!named) {
        const current = saved?.provider ?? ownerOfSettings(context, { flags }) ?? hostInUse(directory, env);
        Object.assign(flags, splitModel(directory, flags.model, current));
      }
      owner ??= ownerOfSettings(context, { flags, saved });
      const name =
        flags.provider ??
        saved?.provider ??
        owner ??
        inferProvider(context, flags, providersInEnvironment(directory, env));
      owner ??= name;
      const provider = directory.get(name);
      const kept = saved?.provider === name ? saved : undefined;
      if (flags.baseUrl) flagged.set(name, parseEndpoint(flags.baseUrl, provider.wire, "--base-url"));
      const baseUrl = flagged.get(name) ?? configuredEndpoint(context, provider, owner) ?? kept?.baseUrl;
      if (!baseUrl && !provider.baseUrl && provider.wire !== "debug") throw missingEndpoint(context, provider);
      return {
        provider: name,
        model: flags.model ?? kept?.model ?? configuredModel(context, provider, owner),
        ...(baseUrl && { baseUrl }),
      };
    },
    async connect(model) {
      const context = await load();
      const provider = context.directory.get(canonicalProvider(model.provider));
      if (provider.wire === "debug") return { wire: "debug", baseUrl: "" };
      const owning = owner ?? ownerOfSettings(context, {});
      const baseUrl =
        flagged.get(provider.name) ??
        configuredEndpoint(context, provider, owning) ??
        model.baseUrl ??
        provider.baseUrl;
      if (!baseUrl) throw missingEndpoint(context, provider);
      const key =
        configuredKey(context, provider, owning === provider.name) ??
        (await sharedKey(context, provider.name)) ??
        borrowedKey(context, provider.name, baseUrl);
      if (!key && !provider.keyless && !isLoopback(baseUrl)) throw missingKey(context, provider);
      if (key) seen.add(key.value);
      return { wire: provider.wire, baseUrl, ...(key && { apiKey: checkedKey(key) }) };
    },
    secrets: () =>
      [
        ...new Set([...seen, expand(settings.api_key, env), ...secretVariables().map((name) => given(env[name]))]),
      ].filter((value) => value !== undefined),
    secretVariables,
  };
}
