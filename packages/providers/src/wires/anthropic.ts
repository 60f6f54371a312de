import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { Exchange } from "../transport/exchange.ts";
import type { Adapter } from "./adapter.ts";
import { decodeMessage, messageAsEvents } from "./anthropic-reply.ts";
import { encodeRequest } from "./anthropic-request.ts";
import { eventsOf, modelsOf, optionsFor } from "./client.ts";

/** The client without its hundreds of resource classes, which would only slow the start. */
function clientFor(exchange: Exchange): BaseAnthropic {
  return new BaseAnthropic({ ...optionsFor(exchange), streamIdleTimeout: null, openTelemetry: false });
}

export const adapter: Adapter = {
  encode: encodeRequest,
  send: (body, exchange, sink) =>
    decodeMessage(eventsOf(clientFor(exchange), exchange, "/v1/messages", body, messageAsEvents), sink),
  list: (exchange) => modelsOf(clientFor(exchange), exchange, "/v1/models?limit=1000"),
};
