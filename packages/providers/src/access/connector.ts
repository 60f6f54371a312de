import type { Connection } from "../connection.ts";
import type { Context } from "./context.ts";
import type { Destination } from "./destination.ts";
import { type Definition, expandOrFail } from "./directory.ts";
import { isLoopback } from "./endpoint.ts";
import { findCredential, headerSafe, missingKey } from "./keys.ts";
import { accountHeaders, keptFresh } from "./oauth/token.ts";
import { type Credential, DEFAULT_SLOT, secretsOf } from "./secret-store.ts";

export interface ConnectionRequest extends Destination {
  provider: Definition;
  owner: string | undefined;
  renew?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** Gives a destination its credential. `used` collects every secret that passes through. */
export async function openConnection(
  context: Context,
  request: ConnectionRequest,
  used: Set<string | undefined>,
): Promise<Connection> {
  const { provider, baseUrl, slot, route, owner, renew, signal } = request;
  if (provider.wire === "debug") return { wire: "debug", baseUrl };
  const found = await findCredential(context, { provider, slot, owner, endpoint: baseUrl });
  let credential: Credential | undefined = found?.value;
  if (typeof credential === "object") {
    // A token that was never sent from here was not the one rejected: another process has refreshed it since.
    const rejected = renew === true && used.has(credential.access_token);
    credential = await keptFresh(context, credential, { provider, slot, rejected, signal });
  }
  const needsNone = slot === DEFAULT_SLOT && (provider.keyless || route?.socket || isLoopback(baseUrl));
  if (!credential && !needsNone) throw missingKey(context, provider, slot);
  for (const secret of secretsOf(credential)) used.add(secret);

  const key = typeof credential === "object" ? credential.access_token : credential;
  const headers = { ...accountHeaders(provider.name, key), ...listedHeaders(context, provider) };
  return {
    wire: provider.wire,
    baseUrl,
    ...(key && { apiKey: headerSafe(key, `The key in ${found?.source}`) }),
    ...(typeof credential === "object" && { bearer: true }),
    ...(Object.keys(headers).length > 0 && { headers }),
    ...(route?.socket && { socketPath: route.socket }),
    ...(route?.target === "must_direct" && { direct: true }),
  };
}

function listedHeaders({ env, directory }: Context, { name, entry }: Definition): Record<string, string> {
  return Object.fromEntries(
    Object.entries(entry?.headers ?? {}).map(([header, value]) => {
      const source = `The header ${header} of "${name}" in ${directory.file}`;
      return [header, headerSafe(expandOrFail(value, env, source), source)];
    }),
  );
}
