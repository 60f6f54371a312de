import type { JsonObject } from "@cambium/protocol";
import { namedEvent, type WireFormat } from "../format.ts";
import { reader } from "../reader.ts";
import type { Problem } from "../refusal.ts";
import { messagesBody } from "./body.ts";
import { checkRequest } from "./check.ts";
import { readPrompt, readSegments } from "./read.ts";
import { renderMessage } from "./render.ts";

const ERROR_TYPES: Readonly<Record<number, string>> = {
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

function errorBody({ status, message, code }: Problem): JsonObject {
  const type = code ?? ERROR_TYPES[status] ?? (status >= 500 ? "api_error" : "invalid_request_error");
  return { type: "error", error: { type, message } };
}

export const anthropic: WireFormat = {
  contentType: "text/event-stream",
  encode: namedEvent,
  errorBody,
  streamError: (problem) => [errorBody(problem)],
  read: reader(messagesBody, { readPrompt, readSegments, checkRequest, render: renderMessage }),
};
