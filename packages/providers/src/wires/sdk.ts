import { LONGEST_WAIT_MS } from "../settings.ts";
import type { Exchange, Incoming, Outgoing } from "../transport/exchange.ts";
import { headersFor } from "../transport/headers.ts";

/** The key is never sent. Given none, an SDK would look for one in the environment and the home directory. */
export const SDK_OPTIONS = { apiKey: "unused", maxRetries: 0, logLevel: "off" } as const;

/**
 * Makes an SDK client send `body`, as encoded, through the exchange. The client still reads the response: its errors
 * and its event stream. Its own request builder would add headers from the process environment, and its own fetch
 * brings undici, whose five-minute limit on a slow model no setting can lift.
 */
export function confine<Client extends object>(client: Client, exchange: Exchange, body?: Buffer): Client {
  return Object.assign(client, {
    async buildRequest({ method, path }: { method: string; path: string }) {
      const req: Outgoing = { method: method.toUpperCase(), headers: headersFor(exchange.connection), body };
      return { req, url: exchange.urlOf(path), timeout: LONGEST_WAIT_MS };
    },
    fetchWithTimeout: (url: string, request: Outgoing): Promise<Incoming> => exchange.fetch(url, request),
  });
}
