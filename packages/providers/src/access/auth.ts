import { CambiumError, messageOf } from "@cambium/protocol";
import { canonicalProvider } from "../catalog.ts";
import { configuredEndpoint } from "./configured.ts";
import { type Context, loadContext } from "./context.ts";
import { type Definition, variableNames } from "./directory.ts";
import { findCredential, headerSafe } from "./keys.ts";
import { clientIdOf, clientOf } from "./oauth/identity.ts";
import type { SignInDialog } from "./oauth/sign-in.ts";
import { ownerOfSettings } from "./owner.ts";
import {
  type Credential,
  checkedName,
  createSecretStore,
  DEFAULT_SLOT,
  type SecretStore,
  type Slot,
} from "./secret-store.ts";
import { type AccessOptions, homeOf } from "./settings.ts";

export type AuthMethod = "api_key" | "browser" | "device";

export interface LoginRequest {
  provider: string;
  slot?: string | undefined;
  /** By default, the provider's first. */
  method?: AuthMethod | undefined;
  dialog: SignInDialog & { askKey(provider: string): Promise<string> };
  signal?: AbortSignal | undefined;
}

/** What a slot would use. It never holds the credential. */
export interface SlotStatus extends Slot {
  state: "api_key" | "oauth" | "expired" | "unconfigured" | "keyless" | "unreadable";
  /** Where the credential is, or what is wrong with it. */
  source?: string;
  /** When a sign-in that cannot be refreshed ends. */
  expiresAt?: number;
}

export interface Auth {
  providers(): string[];
  methods(provider: string): { provider: string; methods: AuthMethod[]; slots: string[] };
  /** `shadowedBy` names what outranks the stored credential, if anything does. */
  login(request: LoginRequest): Promise<Slot & { path: string; shadowedBy?: string }>;
  logout(
    provider: string,
    slot?: string,
  ): Promise<Slot & { removed: boolean; revocationFault?: string; remaining?: string }>;
  status(provider?: string, slot?: string): Promise<SlotStatus[]>;
}

const MAX_KEY_LENGTH = 16_384;

export async function openAuth(options: AccessOptions): Promise<Auth> {
  const context = await loadContext(options);
  const store = createSecretStore(homeOf(options).data);
  const slotsOf = (name: string): string[] => [
    ...new Set([DEFAULT_SLOT, ...store.slots().flatMap(({ provider, slot }) => (provider === name ? [slot] : []))]),
  ];
  const providers = (): string[] =>
    [
      ...new Set(
        [
          ...context.directory.known.keys(),
          ...store.slots().map(({ provider }) => provider),
          ownerOfSettings(context) ?? [],
        ].flat(),
      ),
    ].filter((name) => name !== "debug");

  function definitionOf(typed: string): Definition {
    const name = canonicalProvider(typed);
    if (providers().includes(name)) return context.directory.get(name);
    // What was typed is not repeated, since a key is often pasted here by mistake.
    throw new CambiumError(
      "config",
      `That provider is unknown. Use one of ${providers().join(", ")}, or add it to ${context.directory.file}.`,
    );
  }

  return {
    providers,
    methods(typed) {
      const provider = definitionOf(typed);
      return { provider: provider.name, methods: methodsOf(provider), slots: slotsOf(provider.name) };
    },
    async login(request) {
      const provider = definitionOf(request.provider);
      const slot = { provider: provider.name, slot: checkedName(request.slot ?? DEFAULT_SLOT) };
      const credential = await obtain(context, provider, request);
      await store.change(slot, () => credential);
      const { source } = await statusOf(context, provider, slot.slot);
      const path = store.pathOf(slot);
      return { ...slot, path, ...(source !== path && { shadowedBy: source }) };
    },
    async logout(typed, name = DEFAULT_SLOT) {
      const provider = definitionOf(typed);
      const slot = { provider: provider.name, slot: checkedName(name) };
      const outcome = await forget(context, store, provider, slot);
      const { source } = await statusOf(context, provider, name);
      return { ...slot, ...outcome, ...(source && { remaining: source }) };
    },
    status: (typed, only) =>
      Promise.all(
        (typed ? [typed] : providers())
          .map(definitionOf)
          .flatMap((provider) =>
            (only ? [checkedName(only)] : slotsOf(provider.name)).map((slot) => statusOf(context, provider, slot)),
          ),
      ),
  };
}

function methodsOf({ oauth }: Definition): AuthMethod[] {
  // An issuer alone is asked for its endpoints at sign-in, so either flow may be there.
  const undiscovered = oauth?.issuer && !oauth.token_url;
  const browser: AuthMethod[] = oauth?.authorization_url || undiscovered ? ["browser"] : [];
  const device: AuthMethod[] = oauth?.device_url || undiscovered ? ["device"] : [];
  return [...browser, ...device, "api_key"];
}

async function obtain(
  context: Context,
  provider: Definition,
  { method, dialog, signal }: LoginRequest,
): Promise<Credential> {
  const { name, oauth } = provider;
  const offered = methodsOf(provider);
  const flow = method ?? offered[0];
  if (flow === "api_key") return checkedKey(await dialog.askKey(name));
  if (!flow || !oauth || !offered.includes(flow)) {
    const hint =
      name === "openai"
        ? 'For a ChatGPT plan, run "cambium auth login openai_codex"'
        : `An "oauth" block in ${context.directory.file} adds one`;
    throw new CambiumError("config", `${name} has no ${flow} sign-in; it takes ${offered.join(" or ")}. ${hint}.`);
  }
  const id = clientIdOf(context, provider);
  if (!id) {
    const [variable] = variableNames(provider, "CLIENT_ID");
    throw new CambiumError(
      "config",
      `Signing in to ${name} needs your OAuth client id. Set ${variable}, or oauth.client_id in ${context.directory.file}.`,
    );
  }
  const { signIn } = await import("./oauth/sign-in.ts");
  return signIn({ provider: name, flow, config: oauth, client: clientOf(context, provider, id), dialog, signal });
}

function checkedKey(typed: string): string {
  const key = typed
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2")
    .replace(/^Bearer /, "");
  if (!key) throw new CambiumError("config", "No key was given, so nothing was stored.");
  if (key.length > MAX_KEY_LENGTH || /\s|^[{$]/.test(key)) {
    throw new CambiumError("config", "That is not a key, so nothing was stored. Give the key alone, on one line.");
  }
  return headerSafe(key, "The key");
}

async function forget(
  context: Context,
  store: SecretStore,
  provider: Definition,
  slot: Slot,
): Promise<{ removed: boolean; revocationFault?: string }> {
  if (!store.slots().some((each) => each.provider === slot.provider && each.slot === slot.slot))
    return { removed: false };
  const held: Credential[] = [];
  await store.change(slot, () => {
    try {
      held.push(store.read(slot) ?? "");
    } catch {
      // A damaged slot is emptied like any other.
    }
    return undefined;
  });
  const [login] = held;
  if (typeof login !== "object" || !login.revocation_url) return { removed: true };
  const { revoke } = await import("./oauth/refresh.ts");
  const revocationFault = await revoke(login, clientOf(context, provider, login.client_id));
  return { removed: true, ...(revocationFault && { revocationFault }) };
}

async function statusOf(context: Context, provider: Definition, slot: string): Promise<SlotStatus> {
  const at = { provider: provider.name, slot };
  try {
    const owner = ownerOfSettings(context);
    const found = await findCredential(context, {
      provider,
      slot,
      owner,
      endpoint: configuredEndpoint(context, provider, owner) ?? provider.baseUrl,
    });
    if (!found) return { ...at, state: provider.keyless && slot === DEFAULT_SLOT ? "keyless" : "unconfigured" };
    const { value, source } = found;
    if (typeof value === "string") return { ...at, state: "api_key", source };
    const expiresAt = value.refresh_token ? undefined : value.expires_at;
    return {
      ...at,
      state: expiresAt && expiresAt <= Date.now() ? "expired" : "oauth",
      source,
      ...(expiresAt && { expiresAt }),
    };
  } catch (error) {
    return { ...at, state: "unreadable", source: messageOf(error) };
  }
}
