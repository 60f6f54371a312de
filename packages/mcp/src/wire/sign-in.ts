import { hash, randomUUID } from "node:crypto";
import { CambiumError, isJsonObject, messageOf, unlessAborted } from "@cambium/protocol";
import {
  type AuthOptions,
  type AuthProvider,
  type AuthResult,
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  IssuerMismatchError,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import * as z from "zod";
import type { RemoteTarget } from "../definitions.ts";
import { LinkError } from "../link.ts";
import type { Browser, Shelf } from "../options.ts";
import { readRecord } from "../shelf.ts";

/** A remote server and the place where its sign-in is kept. */
export interface Account {
  target: RemoteTarget;
  shelf: Shelf;
  onSecret?: ((secret: string) => void) | undefined;
}

export interface Credentials extends AuthProvider {
  /** Keeps what the server asked for, for the next sign-in. */
  needs(challenge: { requiredScope?: string | undefined; resourceMetadataUrl?: URL | undefined }): Promise<void>;
}

const recordSchema = z.object({
  client: z.custom<StoredOAuthClientInformation>(isJsonObject).optional(),
  tokens: z.custom<StoredOAuthTokens>(isJsonObject).optional(),
  scope: z.string().optional(),
  metadataUrl: z.url().optional(),
});
type SignIn = z.output<typeof recordSchema>;

const REQUEST_MS = 20_000;
const UNUSED_REDIRECT = "http://127.0.0.1/callback";
const fetchFn: FetchLike = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });

/** By address, not by name: a project that reuses a name for another address must not get its token. */
function keyOf({ target }: Account): string {
  return hash("sha256", `${target.url} ${target.oauth.client_id ?? ""}`);
}

function read(account: Account): SignIn {
  const record = readRecord(account.shelf, keyOf(account), recordSchema) ?? {};
  for (const secret of [record.tokens?.access_token, record.tokens?.refresh_token, record.client?.client_secret])
    if (secret) account.onSecret?.(secret);
  return record;
}

/** Under a lock, because a refresh token may be good for one use only. What `work` changed is kept even if it fails. */
function change<Result>(account: Account, work: (record: SignIn) => Promise<Result>): Promise<Result> {
  return account.shelf.lock(keyOf(account), async () => {
    const record = read(account);
    return work(record).finally(() => account.shelf.write(keyOf(account), JSON.stringify(record)));
  });
}

/** Sends and renews the token. It never opens a browser: only a person starts a sign-in. */
export function createCredentials(account: Account): Credentials | undefined {
  const { target } = account;
  if (Object.keys(target.headers).some((name) => name.toLowerCase() === "authorization")) return undefined;
  let sent: string | undefined;
  return {
    async token() {
      sent = read(account).tokens?.access_token;
      return sent;
    },
    async onUnauthorized({ response }) {
      const refused = sent;
      const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
      const outcome = await change(account, async (record) => {
        note(record, scope, resourceMetadataUrl);
        if (record.tokens && record.tokens.access_token !== refused) return "AUTHORIZED";
        const unattended = target.oauth.grant === "client_credentials";
        if (!unattended && !record.tokens?.refresh_token) return "REDIRECT";
        return authorize(
          providerFor(target, record, unattended ? undefined : UNUSED_REDIRECT),
          optionsFor(target, record),
        );
      }).catch((error: unknown) => {
        throw new LinkError("broken", `Getting a token failed: ${messageOf(error)}.`);
      });
      if (outcome !== "AUTHORIZED") throw new LinkError("sign_in", "It needs a sign-in.");
    },
    needs: ({ requiredScope, resourceMetadataUrl }) =>
      change(account, async (record) => note(record, requiredScope, resourceMetadataUrl)),
  };
}

function note(record: SignIn, scope: string | undefined, metadataUrl: URL | undefined): void {
  if (scope) record.scope = computeScopeUnion(record.scope, record.tokens?.scope, scope);
  if (metadataUrl) record.metadataUrl = metadataUrl.href;
}

/** The authorization-code flow with PKCE. The earlier sign-in stays good until this one is complete. */
export async function signIn(
  account: Account,
  browser: Browser,
  visit: (url: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const { target } = account;
  const state = randomUUID();
  const callback = await browser.listen(state, target.oauth.redirect_uri);
  try {
    // The client is registered anew, since its redirect names a port that was free last time.
    const { scope, metadataUrl } = read(account);
    const record: SignIn = { scope, metadataUrl };
    const provider: OAuthClientProvider = {
      ...providerFor(target, record, callback.redirectUri),
      state: () => state,
      redirectToAuthorization(url) {
        if (!/^https?:$/.test(url.protocol)) throw new Error("its sign-in page is not a web address");
        visit(url.href);
        browser.open(url.href);
      },
    };
    await authorize(provider, optionsFor(target, record));
    const answer = new URLSearchParams(await unlessAborted(callback.answer, signal));
    const authorizationCode = answer.get("code");
    if (!authorizationCode)
      throw new Error(answer.get("error_description") ?? answer.get("error") ?? "no code came back");
    await authorize(provider, {
      ...optionsFor(target, record),
      authorizationCode,
      iss: answer.get("iss") ?? undefined,
    });
    await change(account, async (kept) => Object.assign(kept, record));
  } catch (cause) {
    throw new CambiumError("failed", `The sign-in failed: ${messageOf(cause).replace(/\.$/, "")}.`, { cause });
  } finally {
    callback[Symbol.dispose]();
  }
}

export function signOut(account: Account): Promise<void> {
  return account.shelf.lock(keyOf(account), () => account.shelf.write(keyOf(account), "{}"));
}

/**
 * Under the 2025-03-26 revision a server publishes its authorization metadata at its own root, even when the issuer
 * has a path. That one mismatch is let through: the issuer must still be on the server's own origin.
 */
async function authorize(provider: OAuthClientProvider, options: AuthOptions): Promise<AuthResult> {
  try {
    return await auth(provider, options);
  } catch (error) {
    if (!(error instanceof IssuerMismatchError) || error.kind !== "metadata") throw error;
    const { origin } = new URL(options.serverUrl);
    const saveDiscoveryState = (state: OAuthDiscoveryState): void | Promise<void> => {
      const issuer = URL.parse(state.authorizationServerMetadata?.issuer ?? "");
      if (state.resourceMetadata || issuer?.origin !== origin) throw error;
      return provider.saveDiscoveryState?.(state);
    };
    return auth({ ...provider, saveDiscoveryState }, { ...options, skipIssuerMetadataValidation: true });
  }
}

function optionsFor({ url, oauth }: RemoteTarget, { scope, metadataUrl }: SignIn): AuthOptions {
  const resourceMetadataUrl = metadataUrl ? new URL(metadataUrl) : undefined;
  return { serverUrl: url, scope: computeScopeUnion(oauth.scope, scope), resourceMetadataUrl, fetchFn };
}

/** Without a redirect, the SDK asks for a token directly, which is the client-credentials grant. */
function providerFor({ oauth }: RemoteTarget, record: SignIn, redirectUrl: string | undefined): OAuthClientProvider {
  const { client_id, client_secret, client_metadata_url } = oauth;
  let verifier = "";
  let discovered: OAuthDiscoveryState | undefined;
  return {
    redirectUrl,
    sdkLogger: { warn() {} },
    clientMetadataUrl: client_metadata_url,
    clientMetadata: {
      client_name: "Cambium",
      redirect_uris: redirectUrl ? [redirectUrl] : [],
      grant_types: redirectUrl ? ["authorization_code", "refresh_token"] : ["client_credentials"],
      response_types: redirectUrl ? ["code"] : [],
    },
    // The issuer that a configured secret first went to is remembered, and the SDK gives it to no other.
    clientInformation: () => (client_id ? { client_id, client_secret, issuer: record.client?.issuer } : record.client),
    saveClientInformation(client) {
      record.client = client_id ? { client_id, issuer: client.issuer } : client;
    },
    tokens: () => record.tokens,
    saveTokens(tokens) {
      record.tokens = tokens;
    },
    saveCodeVerifier(value) {
      verifier = value;
    },
    codeVerifier: () => verifier,
    saveDiscoveryState(value) {
      discovered = value;
    },
    discoveryState: () => discovered,
    redirectToAuthorization() {},
    invalidateCredentials(what) {
      if (what === "all" || what === "tokens") record.tokens = undefined;
      if (what === "all" || what === "client") record.client = undefined;
    },
    ...(!redirectUrl && {
      prepareTokenRequest: (scope) =>
        new URLSearchParams({ grant_type: "client_credentials", ...(scope && { scope }) }),
    }),
  };
}
