import type { ModelRef } from "@cambium/protocol";
import { canonicalProvider } from "../catalog.ts";
import type { Connector } from "../connection.ts";
import { configuredEndpoint, configuredModel, missingEndpoint } from "./configured.ts";
import { openConnection } from "./connector.ts";
import { type Context, loadContext, loadRouter } from "./context.ts";
import { type Destination, findDestination } from "./destination.ts";
import { parseEndpoint } from "./endpoint.ts";
import { missingProvider } from "./infer.ts";
import { secretsAtHand, variablesHolding } from "./known-secrets.ts";
import { splitModel } from "./model-name.ts";
import { type ModelFlags, ownerOfSettings } from "./owner.ts";
import type { Router } from "./route/router.ts";
import { type AccessOptions, given } from "./settings.ts";

export interface Wanted {
  flags?: ModelFlags | undefined;
  /** The model of the session that is being resumed, or switched away from. */
  saved?: ModelRef | undefined;
}

/** The way to models, for all the sessions of one program. */
export interface Access {
  /** The model to use. Rejects with a `config` error that names the fix when there is none, or it has no endpoint. */
  select(wanted?: Wanted): Promise<ModelRef>;
  connect: Connector;
  /** The names of the built-in providers and of the user's own. */
  providers(): Promise<string[]>;
  /** Where `connect` would send a model's requests, and why. */
  locate(model: ModelRef): Promise<Destination>;
  /** Every credential known so far, for masking. Those on disk are known once `select` or `connect` has run. */
  secrets(): string[];
  /** The environment variables that hold credentials, which commands must not inherit. */
  secretVariables(): string[];
}

export function createAccess(options: AccessOptions): Access {
  let loading: Promise<[Context, Router | undefined]> | undefined;
  let known: AccessOptions = options;
  let atHand: (string | undefined)[] | undefined;
  const used = new Set<string | undefined>();
  /** Settled by the first selection, so that a later switch or a fallback cannot claim the settings. */
  let owner: string | undefined;
  const hasSettings = Boolean(options.settings.model || options.settings.base_url || options.settings.api_key);
  const ownerOf = (context: Context): string | undefined =>
    owner ?? (hasSettings ? ownerOfSettings(context) : undefined);
  /** By provider, so that its other models (a child's, a fallback) go to the same endpoint. */
  const flagged = new Map<string, string>();
  /** The same for an endpoint that only a resumed session names, as long as no session uses another. */
  const agreed = new Map<string, string | undefined>();

  function load(): Promise<[Context, Router | undefined]> {
    loading ??= Promise.all([loadContext(options), loadRouter(options)]).then((loaded) => {
      [known] = loaded;
      atHand = undefined;
      return loaded;
    });
    return loading;
  }

  async function select({ flags: typed = {}, saved }: Wanted = {}): Promise<ModelRef> {
    const [context, router] = await load();
    const flags = readFlags(context, typed, saved);
    const settingsOwner = owner ?? ownerOfSettings(context, flags, saved);
    const name = flags.provider ?? saved?.provider ?? settingsOwner;
    if (!name) throw missingProvider(context, flags.model ?? given(options.settings.model));
    const provider = context.directory.get(name);
    const kept = saved?.provider === name ? saved : undefined;
    const flag = flags.baseUrl ? parseEndpoint(flags.baseUrl, provider.wire, "--base-url") : flagged.get(name);
    const baseUrl = flag ?? configuredEndpoint(context, provider, settingsOwner) ?? kept?.baseUrl;
    // For a misspelt provider, this says more than that it has no model.
    if (!baseUrl && !router && !provider.baseUrl && provider.wire !== "debug") throw missingEndpoint(context, provider);
    const model = {
      provider: name,
      model: flags.model ?? kept?.model ?? configuredModel(context, provider, settingsOwner),
      ...(baseUrl && { baseUrl }),
    };
    await findDestination(context, router, provider, model, baseUrl);

    if (hasSettings) owner = settingsOwner ?? name;
    if (flag) flagged.set(name, flag);
    agreed.set(name, agreed.has(name) && agreed.get(name) !== baseUrl ? undefined : baseUrl);
    return model;
  }

  async function locate(model: ModelRef): Promise<Destination> {
    const [context, router] = await load();
    const provider = context.directory.get(canonicalProvider(model.provider));
    const named =
      flagged.get(provider.name) ??
      configuredEndpoint(context, provider, ownerOf(context)) ??
      model.baseUrl ??
      agreed.get(provider.name);
    return findDestination(context, router, provider, model, named);
  }

  function secrets(): string[] {
    atHand ??= secretsAtHand(known);
    return [...new Set([...atHand, ...used])].filter((secret) => secret !== undefined);
  }

  return {
    select,
    locate,
    providers: async () => [...(await load())[0].directory.known.keys()],
    async connect(model, retry) {
      const [context] = await load();
      const provider = context.directory.get(canonicalProvider(model.provider));
      return openConnection(context, { ...(await locate(model)), ...retry, provider, owner: ownerOf(context) }, used);
    },
    secrets,
    secretVariables: () => variablesHolding(known, secrets()),
  };
}

function readFlags(context: Context, typed: ModelFlags, saved: ModelRef | undefined): ModelFlags {
  const [provider, model, baseUrl] = [given(typed.provider), given(typed.model), given(typed.baseUrl)];
  if (provider) return { provider: canonicalProvider(provider), model, baseUrl };
  if (!model?.includes("/")) return { model, baseUrl };
  const current = saved?.provider ?? ownerOfSettings(context, { model, baseUrl });
  return { ...splitModel(context.directory, model, current), baseUrl };
}
