import { CambiumError, unlessAborted } from "@cambium/protocol";
import * as oidc from "openid-client";
import type { OAuthConfig } from "../providers-file.ts";
import type { Login } from "../secret-store.ts";
import { listenForCallback } from "./callback.ts";
import {
  type Client,
  configure,
  discover,
  type Endpoints,
  isRefusal,
  loginFrom,
  reasonOf,
  requireSecure,
} from "./client.ts";

/** What a sign-in needs from the person. */
export interface SignInDialog {
  /** Asks the person to visit `url`, and to enter `code` there if one is given. */
  visit(url: string, code?: string): void;
  /** For a browser on another machine: the addresses that the person pastes back. It ends when `signal` aborts. */
  pasted?(signal: AbortSignal): AsyncIterable<string>;
}

export interface SignIn {
  provider: string;
  flow: "browser" | "device";
  config: OAuthConfig;
  client: Client;
  dialog: SignInDialog;
  signal?: AbortSignal | undefined;
}

const MAX_WAIT_MS = 15 * 60_000;
const POLL_RETRIES = 3;

export async function signIn(request: SignIn): Promise<Login> {
  const { provider, flow, client, signal } = request;
  try {
    const endpoints = await unlessAborted(endpointsOf(request), signal);
    const configuration = configure(client, endpoints);
    const tokens =
      flow === "device"
        ? await byDevice(request, configuration)
        : await byBrowser(request, configuration, endpoints.issuer);
    return loginFrom(tokens, configuration);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof CambiumError) throw error;
    throw new CambiumError("failed", `Signing in to ${provider} failed: ${reasonOf(error)}.`);
  }
}

async function endpointsOf({ provider, flow, config, client }: SignIn): Promise<Endpoints> {
  const [key, name] =
    flow === "device"
      ? (["device_url", "device_authorization_endpoint"] as const)
      : (["authorization_url", "authorization_endpoint"] as const);
  const found =
    config.issuer && !(config[key] && config.token_url)
      ? await discover(client, config.issuer)
      : { issuer: config.issuer };
  const start = config[key] ?? (found as Endpoints)[name];
  const token_endpoint = config.token_url ?? (found as Endpoints).token_endpoint;
  if (!start || !token_endpoint) {
    throw new CambiumError(
      "config",
      `${provider} does not offer the ${flow} flow. Give oauth.${start ? "token_url" : key} in providers.json if it has one.`,
    );
  }
  requireSecure(start);
  requireSecure(token_endpoint);
  return { ...found, [name]: start, token_endpoint };
}

async function byDevice(
  { provider, config, dialog, signal }: SignIn,
  configuration: oidc.Configuration,
): Promise<oidc.TokenEndpointResponse> {
  const device = await unlessAborted(oidc.initiateDeviceAuthorization(configuration, scopeOf(config)), signal);
  const page = new URL(config.verification_url ?? device.verification_uri).href;
  requireSecure(page);
  dialog.visit(page, device.user_code.replace(/\p{Cc}/gu, ""));
  return within(Math.min(device.expires_in * 1000, MAX_WAIT_MS), provider, signal, (waiting) =>
    poll(configuration, device, waiting, POLL_RETRIES),
  );
}

/** A poll that gets no answer is repeated, less often (RFC 8628, section 3.5): the person may be halfway through. */
function poll(
  configuration: oidc.Configuration,
  device: oidc.DeviceAuthorizationResponse,
  signal: AbortSignal,
  retries: number,
): Promise<oidc.TokenEndpointResponse> {
  return oidc.pollDeviceAuthorizationGrant(configuration, device, undefined, { signal }).catch((error: unknown) => {
    if (retries === 0 || signal.aborted || isRefusal(error)) throw error;
    return poll(configuration, { ...device, interval: (device.interval ?? 5) * 2 }, signal, retries - 1);
  });
}

async function byBrowser(
  { provider, config, dialog, signal }: SignIn,
  configuration: oidc.Configuration,
  issuer: string | undefined,
): Promise<oidc.TokenEndpointResponse> {
  const [state, verifier] = [oidc.randomState(), oidc.randomPKCECodeVerifier()];
  using callback = await listenForCallback(state, config.redirect_uri);
  const start = oidc.buildAuthorizationUrl(configuration, {
    ...scopeOf(config),
    // OpenID servers drop `offline_access`, and so the refresh token, unless consent is asked for.
    ...(config.scopes?.includes("offline_access") && { prompt: "consent" }),
    redirect_uri: callback.redirectUri,
    state,
    code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  });
  dialog.visit(start.href);
  const query = await within(MAX_WAIT_MS, provider, signal, (waiting) =>
    Promise.race([callback.answer, pastedAnswer(dialog, state, waiting).then((pasted) => pasted ?? callback.answer)]),
  );
  const answer = new URL(query, callback.redirectUri);
  // With no issuer configured there is nothing to compare `iss` with.
  if (!issuer) answer.searchParams.delete("iss");
  return unlessAborted(
    oidc.authorizationCodeGrant(configuration, answer, { pkceCodeVerifier: verifier, expectedState: state }),
    signal,
  );
}

async function pastedAnswer(dialog: SignInDialog, state: string, signal: AbortSignal): Promise<string | undefined> {
  for await (const line of dialog.pasted?.(signal) ?? []) {
    const url = URL.parse(line.trim());
    if (url?.searchParams.get("state") === state && !url.searchParams.has("code_challenge")) return url.search;
  }
  return undefined;
}

function scopeOf({ scopes }: OAuthConfig): Record<string, string> {
  return scopes?.length ? { scope: scopes.join(" ") } : {};
}

/** Bounds the wait for the person. `wait` is given a signal that aborts when the wait ends, however it ends. */
async function within<Result>(
  ms: number,
  provider: string,
  signal: AbortSignal | undefined,
  wait: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const over = new AbortController();
  const late = new CambiumError("failed", `The sign-in to ${provider} was not finished in time. Start it again.`);
  const timer = setTimeout(() => over.abort(late), ms);
  const waiting = signal ? AbortSignal.any([signal, over.signal]) : over.signal;
  try {
    return await unlessAborted(wait(waiting), waiting);
  } finally {
    clearTimeout(timer);
    over.abort();
  }
}
