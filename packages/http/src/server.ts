import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { CambiumError, type Log, messageOf } from "@cambium/protocol";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";

const GRACE_MS = 1000;

export interface Address {
  host: string;
  port: number;
}

export interface Listener {
  url: string;
  /** Requests that are under way get a moment to finish. */
  close(): Promise<void>;
}

/** An application whose every failure is `{"error": "…"}`. `routes` is what a lost caller is told. */
export function createApp(log: Log, routes: string): Hono {
  return new Hono({ strict: false })
    .notFound((c) => c.json({ error: `Nothing is served here. Use ${routes}.` }, 404))
    .onError((error, c) => {
      log.error({ method: c.req.method, error: messageOf(error) }, "A request failed.");
      return c.json({ error: "The bot could not handle this request, and its log says why. Send it again." }, 500);
    });
}

/** `block` names the settings that hold the address. */
export async function listen(app: Hono, { host, port }: Address, block: string): Promise<Listener> {
  // The adapter would otherwise replace the global Request and Response, which the providers' SDKs use too.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  // Longer than clients and proxies keep an idle connection, so that none sends a message into one that is closing.
  server.keepAliveTimeout = 75_000;
  server.requestTimeout = 60_000;
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const message =
      (error as NodeJS.ErrnoException).code === "EADDRINUSE"
        ? `Port ${port} on ${host} is in use. Stop what listens there, or change ${block}.port.`
        : `Could not listen on ${host}, port ${port} (${messageOf(error)}). Check ${block}.host and ${block}.port.`;
    throw new CambiumError("config", message, { cause: error });
  }
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const cut = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(cut);
    },
  };
}

/** Fails as a start on this address would. */
export async function checkAddress(address: Address, block: string): Promise<void> {
  await (await listen(new Hono(), address, block)).close();
}
