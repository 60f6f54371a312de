import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";
import { vi } from "vitest";

export interface OAuthServer {
  /** The `oauth` block of a provider that signs in here. */
  config: { issuer: string; client_id: string; scopes: string[] };
  /** The type of each grant that was honoured, in order. */
  grants: string[];
  /** Makes the token endpoint answer 503. */
  down: boolean;
  isLive(accessToken: string | undefined): Promise<boolean>;
  /** Plays the person at the browser. Returns the redirect to the client without following it, if there is one. */
  browse(url: string, options?: { code?: string | undefined; refuse?: boolean }): Promise<string | undefined>;
  close(): void;
}

/** A real OAuth server on loopback. It demands PKCE, and revokes a grant whose refresh token is used twice. */
export async function startOAuthServer(): Promise<OAuthServer> {
  const http = createServer();
  await once(http.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  const page = (context: { body: unknown }, form = ""): void => {
    context.body = form;
  };
  // It warns that it keeps its state in memory.
  const warning = vi.spyOn(console, "warn").mockImplementation(() => {});
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: "cli",
        application_type: "native",
        token_endpoint_auth_method: "none",
        id_token_signed_response_alg: "ES256",
        redirect_uris: ["http://127.0.0.1/callback"],
        grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
      },
    ],
    jwks: { keys: [generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["test"] },
    features: {
      devInteractions: { enabled: false },
      revocation: { enabled: true, allowedPolicy: () => true },
      deviceFlow: { enabled: true, userCodeInputSource: page, userCodeConfirmSource: page, successSource: page },
    },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    pkce: { required: () => true },
    rotateRefreshToken: true,
    ttl: Object.fromEntries(
      ["AccessToken", "DeviceCode", "Grant", "IdToken", "Interaction", "RefreshToken", "Session"].map((name) => [
        name,
        3600,
      ]),
    ),
  });

  warning.mockRestore();

  const server: OAuthServer = {
    config: { issuer, client_id: "cli", scopes: ["openid", "offline_access"] },
    grants: [],
    down: false,
    isLive: async (token) => (await fetch(`${issuer}/me`, { headers: { authorization: `Bearer ${token}` } })).ok,
    browse: (url, options) => browse(issuer, url, options),
    close() {
      http.close();
      http.closeAllConnections();
    },
  };
  provider.on("grant.success", (context) => server.grants.push(String(context.oidc.params?.grant_type)));
  provider.use(async (context, next) => {
    if (server.down && context.path === "/token") context.status = 503;
    else if (context.path.startsWith("/interaction/")) {
      const grant = new provider.Grant({ accountId: "person", clientId: "cli" });
      grant.addOIDCScope("openid offline_access");
      const consent = { login: { accountId: "person" }, consent: { grantId: await grant.save() } };
      context.redirect(
        await provider.interactionResult(
          context.req,
          context.res,
          context.get("x-refuse") ? { error: "access_denied" } : consent,
        ),
      );
    } else await next();
    // Clients poll every five seconds unless told otherwise.
    if (context.path === "/device/auth" && context.status === 200) context.body.interval = 0.05;
  });
  http.on("request", provider.callback());
  return server;
}

async function browse(
  issuer: string,
  start: string,
  { code, refuse }: { code?: string | undefined; refuse?: boolean } = {},
): Promise<string | undefined> {
  const cookies = new Map<string, string>();
  let url = start;
  let form: URLSearchParams | undefined;
  while (new URL(url).origin === issuer) {
    const headers = { cookie: [...cookies.values()].join("; "), ...(refuse && { "x-refuse": "yes" }) };
    const response = await fetch(url, { headers, redirect: "manual", ...(form && { method: "POST", body: form }) });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split("=")[0] ?? "", cookie.split(";")[0] ?? "");
    const xsrf = /name="xsrf" value="([^"]+)"/.exec(await response.text())?.[1];
    const next = response.headers.get("location");
    form =
      code && xsrf && url === start && !form
        ? new URLSearchParams({ xsrf, user_code: code, confirm: "yes" })
        : undefined;
    if (!form && !next) return undefined;
    url = new URL(next ?? url, url).href;
  }
  return url;
}
