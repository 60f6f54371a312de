import type { Exchange } from "../transport/exchange.ts";

/** `Stream.fromSSEResponse`, which both SDKs have. */
type EventReader<Event> = (response: Response, controller: AbortController, client: never) => AsyncIterable<Event>;

/** Without a client, a reader writes to the console when an event is not JSON. The failure is reported anyway. */
const SILENT = { logLevel: "off" } as never;

/**
 * Sends a request and has the provider's SDK read the events, and the errors among them. The SDKs' client classes are
 * not used: they take keys and headers from the process environment, encode the whole history again for every
 * request, and load undici at start-up.
 */
export async function postForEvents<Event>(
  read: EventReader<Event>,
  path: string,
  body: Buffer,
  exchange: Exchange,
): Promise<AsyncIterable<Event>> {
  // The readers use only `body` and `headers`. They abort their controller after the last event, so it governs nothing.
  return read((await exchange.request(path, body)) as unknown as Response, new AbortController(), SILENT);
}
