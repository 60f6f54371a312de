import { CambiumError, ProviderError } from "@cambium/protocol";
import * as oidc from "openid-client";
import { type Credential, type Login, loginCommand, type SecretStore, type Slot } from "../secret-store.ts";
import { type Client, configure, isRefusal, loginFrom, reasonOf } from "./client.ts";

const REVOKE_TIMEOUT_SECONDS = 5;

function issuerOf(login: Login, client: Client): oidc.Configuration {
  return configure(client, {
    token_endpoint: login.token_url,
    revocation_endpoint: login.revocation_url,
    ...(login.basic_auth && { token_endpoint_auth_methods_supported: ["client_secret_basic"] }),
  });
}

/**
 * Replaces a stale sign-in and returns what the slot then holds. Servers rotate refresh tokens and revoke the grant
 * when one is used twice, so the slot is read again under its lock, and only the first to get there refreshes.
 */
export function refresh(store: SecretStore, slot: Slot, stale: Login, client: Client): Promise<Credential | undefined> {
  return store.change(slot, async () => {
    const current = store.read(slot);
    const untouched =
      typeof current === "object" &&
      current.access_token === stale.access_token &&
      current.refresh_token === stale.refresh_token;
    if (!untouched || !current.refresh_token) return current;
    const configuration = issuerOf(current, client);
    try {
      const login = loginFrom(await oidc.refreshTokenGrant(configuration, current.refresh_token), configuration);
      return { ...login, refresh_token: login.refresh_token ?? current.refresh_token };
    } catch (error) {
      if (isRefusal(error)) {
        throw new CambiumError(
          "config",
          `The sign-in to ${slot.provider} has ended: ${reasonOf(error)}. Run ${loginCommand(slot)}.`,
        );
      }
      const { host } = new URL(current.token_url);
      throw new ProviderError(
        "unavailable",
        `Cannot renew the sign-in to ${slot.provider} at ${host}: ${reasonOf(error)}. Try again when it can be reached.`,
      );
    }
  });
}

/** Tells the issuer that a sign-in is over. Returns why that failed, if it did. */
export async function revoke(login: Login, client: Client): Promise<string | undefined> {
  const configuration = issuerOf(login, client);
  configuration.timeout = REVOKE_TIMEOUT_SECONDS;
  return oidc.tokenRevocation(configuration, login.refresh_token ?? login.access_token).then(() => undefined, reasonOf);
}
