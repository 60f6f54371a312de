import type { Context } from "../context.ts";
import { type Definition, expand, fromVariables } from "../directory.ts";
import type { Client } from "./client.ts";

export function clientIdOf({ env }: Context, provider: Definition): string | undefined {
  return fromVariables(provider, "CLIENT_ID", env)?.value ?? expand(provider.oauth?.client_id, env);
}

/** The configured secret goes only with the client id that it was configured for. */
export function clientOf(context: Context, provider: Definition, id: string): Client {
  const secret = id === clientIdOf(context, provider) ? expand(provider.oauth?.client_secret, context.env) : undefined;
  return { id, secret, env: context.env };
}
