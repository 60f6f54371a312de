import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { CambiumError, messageOf } from "@cambium/protocol";
import { isLoopback } from "../endpoint.ts";

export interface Callback extends Disposable {
  redirectUri: string;
  /** The query that the browser brought back. */
  answer: Promise<string>;
}

/** Waits on loopback for the browser. A request without this sign-in's `state` is turned away and changes nothing. */
export async function listenForCallback(state: string, redirectUri = "http://127.0.0.1:0/callback"): Promise<Callback> {
  const address = new URL(redirectUri);
  if (address.protocol !== "http:" || !isLoopback(redirectUri)) {
    throw new CambiumError("config", "oauth.redirect_uri must be on loopback, such as http://127.0.0.1:8123/callback.");
  }
  // The token request must repeat the address exactly (RFC 6749, section 4.1.3), and is sent without these.
  if (address.search || address.hash)
    throw new CambiumError("config", "oauth.redirect_uri must have no query or fragment. Remove it.");
  const { promise: answer, resolve } = Promise.withResolvers<string>();
  const server = createServer((request, response) => {
    const url = URL.parse(request.url ?? "", address.href);
    const ours = url?.pathname === address.pathname && url.searchParams.get("state") === state;
    response.writeHead(ours ? 200 : 400, { "content-type": "text/plain; charset=utf-8", connection: "close" });
    if (ours) response.on("close", () => resolve(url.search));
    response.end(
      ours
        ? "You can close this page and return to Cambium.\n"
        : "This is not the sign-in that Cambium is waiting for.\n",
    );
  });
  const host = address.hostname === "localhost" ? "127.0.0.1" : address.hostname.replace(/^\[|\]$/g, "");
  try {
    // Without a port, any free one will do: servers ignore the port of a loopback redirect (RFC 8252).
    await once(server.listen(Number(address.port), host), "listening");
  } catch (cause) {
    throw new CambiumError(
      "failed",
      `Cannot wait for the browser at ${address.host}: ${messageOf(cause)}. End the other sign-in, or change oauth.redirect_uri.`,
    );
  }
  address.port = String((server.address() as AddressInfo).port);
  return {
    redirectUri: address.href,
    answer,
    [Symbol.dispose]() {
      server.close();
      server.closeAllConnections();
    },
  };
}
