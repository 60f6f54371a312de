import type { JsonObject } from "@cambium/protocol";
import { LONGEST_WAIT_MS } from "../settings.ts";
import type { Exchange } from "../transport/exchange.ts";
import type { ListedModel } from "./adapter.ts";
import { readCatalogue } from "./catalogue.ts";

/** What the clients of both SDKs offer. */
export interface Client {
  get(url: string): PromiseLike<unknown>;
  post(url: string, options: { body: Buffer; stream: true }): PromiseLike<unknown>;
}

export interface ClientOptions {
  apiKey: string;
  maxRetries: 0;
  timeout: number;
  logLevel: "off";
  fetch: typeof fetch;
}

/** Makes an SDK's client send through the exchange, and leave retries and timeouts to us. */
export function optionsFor(exchange: Exchange): ClientOptions {
  return {
    // Never sent. Given no key, a client would look for one in the environment and the home directory.
    apiKey: "unused",
    maxRetries: 0,
    timeout: LONGEST_WAIT_MS,
    logLevel: "off",
    async fetch(url, { body, headers } = {}) {
      // A client adds whatever headers the process environment names, so only its API version is passed on.
      const version = (headers as Headers).get("anthropic-version");
      const own = version ? { "anthropic-version": version } : undefined;
      return (await exchange.request(new URL(url as string), body as Buffer | undefined, own)) as unknown as Response;
    },
  };
}

/**
 * The events of one reply. The body is posted as it was encoded, since `create` would encode the whole history again.
 * `asEvents` retells the single JSON document of a gateway that ignores `stream`.
 */
export async function* eventsOf<Event>(
  client: Client,
  exchange: Exchange,
  path: string,
  body: Buffer,
  asEvents: (whole: JsonObject) => Event[],
): AsyncGenerator<Event> {
  const events = (await client.post(exchange.urlOf(path).href, { body, stream: true })) as AsyncIterable<Event>;
  let streamed = false;
  for await (const event of events) {
    streamed = true;
    yield event;
  }
  const whole = streamed ? undefined : exchange.document();
  if (whole) yield* asEvents(whole);
}

export async function modelsOf(client: Client, exchange: Exchange, path: string): Promise<ListedModel[]> {
  const answer = await client.get(exchange.urlOf(path).href);
  // A client parses only what is labelled as JSON.
  return readCatalogue(typeof answer === "string" ? JSON.parse(answer) : answer);
}
