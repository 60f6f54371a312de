import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { Stream } from "@anthropic-ai/sdk/core/streaming";
import type { RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import type { Exchange } from "../transport/exchange.ts";
import type { Adapter } from "./adapter.ts";
import { decodeMessage } from "./anthropic-reply.ts";
import { encodeRequest } from "./anthropic-request.ts";
import { readCatalogue } from "./catalogue.ts";
import { confine, SDK_OPTIONS } from "./sdk.ts";

function clientFor(exchange: Exchange, body?: Buffer): BaseAnthropic {
  return confine(new BaseAnthropic({ ...SDK_OPTIONS, streamIdleTimeout: null, openTelemetry: false }), exchange, body);
}

export const adapter: Adapter = {
  encode: encodeRequest,
  async send(body, exchange, sink) {
    const client = clientFor(exchange, body);
    return decodeMessage(await client.post<Stream<RawMessageStreamEvent>>("/v1/messages", { stream: true }), sink);
  },
  list: async (exchange) => readCatalogue(await clientFor(exchange).get("/v1/models?limit=1000")),
};
