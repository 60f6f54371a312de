import type { ModelRef } from "@cambium/protocol";
import { missingEndpoint } from "./configured.ts";
import type { Context } from "./context.ts";
import type { Definition } from "./directory.ts";
import { parseEndpoint } from "./endpoint.ts";
import type { Route, Router } from "./route/router.ts";
import { DEFAULT_SLOT } from "./secret-store.ts";

/** Where a model's requests go and which slot's key they carry. It holds no credential. */
export interface Destination {
  baseUrl: string;
  slot: string;
  route: Route | undefined;
}

/** `named` is the endpoint that the user gave the provider, if any. A route has the last word. */
export async function findDestination(
  context: Context,
  router: Router | undefined,
  provider: Definition,
  model: ModelRef,
  named: string | undefined,
): Promise<Destination> {
  if (provider.wire === "debug") return { baseUrl: "", slot: DEFAULT_SLOT, route: undefined };
  const own = named ?? provider.baseUrl;
  const route = await router?.({ ...model, provider: provider.name }, own);
  // A socket has no host, so its requests keep only the path of the provider's endpoint.
  const overSocket = route?.socket && `http://localhost${own ? new URL(own).pathname : "/v1"}`;
  const routed = route?.url ?? overSocket;
  const baseUrl = routed ? parseEndpoint(routed, provider.wire, `The group "${route?.target}"`) : own;
  if (!baseUrl) throw missingEndpoint(context, provider);
  return { baseUrl, slot: route?.slot ?? DEFAULT_SLOT, route };
}
