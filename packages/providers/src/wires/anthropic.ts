import { Stream } from "@anthropic-ai/sdk/core/streaming";
import type { RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import type { Adapter } from "./adapter.ts";
import { decodeMessage } from "./anthropic-reply.ts";
import { encodeRequest } from "./anthropic-request.ts";
import { catalogueAt } from "./catalogue.ts";
import { postForEvents } from "./events.ts";

export const adapter: Adapter = {
  encode: encodeRequest,
  send: async (body, exchange, sink) =>
    decodeMessage(
      await postForEvents(Stream.fromSSEResponse<RawMessageStreamEvent>, "/v1/messages", body, exchange),
      sink,
    ),
  list: catalogueAt("/v1/models?limit=1000"),
};
