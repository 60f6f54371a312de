import { CambiumError, hasCode, isJsonObject, unlessAborted } from "@cambium/protocol";
import type { Context } from "../context.ts";
import type { Definition } from "../directory.ts";
import { type Credential, type Login, loginCommand } from "../secret-store.ts";
import { clientOf } from "./identity.ts";

export interface Renewal {
  provider: Definition;
  slot: string;
  /** The provider has just turned this sign-in's token away. */
  rejected: boolean;
  signal: AbortSignal | undefined;
}

/** A sign-in that can be used now: the same one, or what its slot holds after a refresh. */
export async function keptFresh(
  context: Context,
  login: Login,
  { provider, slot, rejected, signal }: Renewal,
): Promise<Credential | undefined> {
  if (!rejected && Date.now() < (login.renew_at ?? Number.POSITIVE_INFINITY)) return login;
  const at = { provider: provider.name, slot };
  const stillGood = (): boolean => !rejected && Date.now() < (login.expires_at ?? 0);
  if (!login.refresh_token || !context.store) {
    if (stillGood()) return login;
    throw new CambiumError("config", `The sign-in to ${provider.name} has ended. Run ${loginCommand(at)}.`);
  }
  const { refresh } = await import("./refresh.ts");
  try {
    // An interrupted refresh runs on: the old token is spent by then, and the new one must reach the store.
    return await unlessAborted(refresh(context.store, at, login, clientOf(context, provider, login.client_id)), signal);
  } catch (error) {
    if (hasCode(error, "provider") && stillGood()) return login;
    throw error;
  }
}

/** The Codex backend wants to be told the ChatGPT account, which its access token names. */
export function accountHeaders(provider: string, token: string | undefined): Record<string, string> {
  if (provider !== "openai_codex" || !token) return {};
  try {
    const claims: unknown = JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
    const auth = isJsonObject(claims) ? claims["https://api.openai.com/auth"] : undefined;
    const account = isJsonObject(auth) ? auth.chatgpt_account_id : undefined;
    return typeof account === "string" ? { "chatgpt-account-id": account } : {};
  } catch {
    return {};
  }
}
