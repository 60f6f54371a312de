import { CambiumError, isJsonObject, messageOf } from "@cambium/protocol";
import * as oidc from "openid-client";
import { isLoopback } from "../endpoint.ts";
import type { Login } from "../secret-store.ts";
import type { Environment } from "../settings.ts";
import { send } from "./send.ts";

/** An OAuth client as the user configured it, with its variables read. */
export interface Client {
  id: string;
  secret?: string | undefined;
  /** Read for the proxy variables. */
  env: Environment;
}

export type Endpoints = Pick<
  oidc.ServerMetadata,
  | "authorization_endpoint"
  | "token_endpoint"
  | "device_authorization_endpoint"
  | "revocation_endpoint"
  | "token_endpoint_auth_methods_supported"
> & { issuer?: string };

const RENEW_EARLY_MS = 60_000;
/** An error status, or the page that a site gives for every unknown path. */
const NO_METADATA = ["OAUTH_RESPONSE_IS_NOT_CONFORM", "OAUTH_RESPONSE_IS_NOT_JSON"];

export function configure(client: Client, endpoints: Endpoints): oidc.Configuration {
  const issuer = endpoints.issuer ?? new URL(endpoints.token_endpoint ?? "").origin;
  const basic = client.secret && wantsBasic(endpoints) ? oidc.ClientSecretBasic(client.secret) : undefined;
  const configuration = new oidc.Configuration({ ...endpoints, issuer }, client.id, client.secret, basic);
  // `guarded` makes the finer check: plain HTTP for loopback alone.
  oidc.allowInsecureRequests(configuration);
  configuration[oidc.customFetch] = guarded(client.env);
  return configuration;
}

/** A secret goes in the body, which most servers take, unless the metadata does not offer that. */
function wantsBasic({ token_endpoint_auth_methods_supported: methods }: Endpoints): boolean {
  return methods !== undefined && !methods.includes("client_secret_post");
}

/** Reads an issuer's endpoints from its OpenID metadata, or else from its OAuth metadata. */
export async function discover(client: Client, issuer: string): Promise<Endpoints> {
  const ask = (algorithm: "oidc" | "oauth2"): Promise<oidc.Configuration> =>
    oidc.discovery(new URL(issuer), client.id, undefined, undefined, {
      algorithm,
      execute: [oidc.allowInsecureRequests],
      [oidc.customFetch]: guarded(client.env),
    });
  const configuration = await ask("oidc").catch((error: unknown) => {
    if (error instanceof oidc.ClientError && NO_METADATA.includes(error.code ?? "")) return ask("oauth2");
    throw error;
  });
  const { supportsPKCE: _, ...metadata } = configuration.serverMetadata();
  // The default of RFC 8414, section 2.
  return { token_endpoint_auth_methods_supported: ["client_secret_basic"], ...metadata };
}

export function requireSecure(url: string): void {
  if (url.startsWith("https://") || (url.startsWith("http://") && isLoopback(url))) return;
  throw new CambiumError(
    "config",
    `${URL.parse(url)?.origin} is not HTTPS, and only a loopback address may be used for OAuth without it.`,
  );
}

function guarded(env: Environment): oidc.CustomFetch {
  return async (url, init) => {
    requireSecure(url);
    const response = await send(env, url, init);
    if (response.status !== 200 || !response.headers.get("content-type")?.includes("json")) return response;
    // A revocation's answer may be empty (RFC 7009), and the parser's own error would quote a cut-off token.
    const body: unknown = await response.json().catch(() => null);
    if (!isJsonObject(body)) return Response.json(body);
    // Only access is wanted, not identity. Checking an unused ID token could fail a grant that is already spent.
    const { id_token: _, ...rest } = body;
    // GitHub answers 200 to a poll that is still pending or was refused.
    return Response.json(rest, { status: typeof rest.error === "string" ? 400 : 200 });
  };
}

export function loginFrom(tokens: oidc.TokenEndpointResponse, configuration: oidc.Configuration): Login {
  const metadata = configuration.serverMetadata();
  const { token_endpoint = "", revocation_endpoint } = metadata;
  const life = tokens.expires_in === undefined ? undefined : tokens.expires_in * 1000;
  return {
    access_token: tokens.access_token,
    refresh_token: tokens.refresh_token,
    ...(life !== undefined && {
      expires_at: Date.now() + life,
      renew_at: Date.now() + life - Math.min(RENEW_EARLY_MS, life / 2),
    }),
    client_id: configuration.clientMetadata().client_id,
    token_url: token_endpoint,
    revocation_url: revocation_endpoint,
    ...(wantsBasic(metadata) && { basic_auth: true }),
  };
}

/** The server said no, as opposed to not answering. */
export function isRefusal(error: unknown): boolean {
  return (
    (error instanceof oidc.ResponseBodyError || error instanceof oidc.WWWAuthenticateChallengeError) &&
    error.status < 500 &&
    error.status !== 429
  );
}

/** The reason for a failure, on one line and without a full stop. */
export function reasonOf(error: unknown): string {
  return describe(error)
    .replace(/\p{Cc}+/gu, " ")
    .replace(/\.$/, "")
    .slice(0, 300);
}

function describe(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError) {
    return error.error_description ? `${error.error} (${error.error_description})` : error.error;
  }
  const cause = error instanceof Error ? error.cause : undefined;
  if (cause instanceof Response) return `${messageOf(error)} (HTTP ${cause.status})`;
  return cause instanceof Error && cause.message ? describe(cause) : messageOf(error);
}
