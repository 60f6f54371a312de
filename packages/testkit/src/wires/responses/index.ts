import { namedEvent, type WireFormat } from "../format.ts";
import { openaiError } from "../openai.ts";
import { reader } from "../reader.ts";
import { responsesBody } from "./body.ts";
import { checkRequest } from "./check.ts";
import { readPrompt, readSegments } from "./read.ts";
import { renderResponse } from "./render.ts";

export const responses: WireFormat = {
  contentType: "text/event-stream",
  encode: namedEvent,
  errorBody: (problem) => ({ error: openaiError(problem) }),
  streamError: ({ message, code = "server_error" }) => [
    { type: "error", error: { type: code, code, message, param: null } },
    {
      type: "response.failed",
      response: { id: "resp_failed", object: "response", status: "failed", output: [], error: { code, message } },
    },
  ],
  read: reader(responsesBody, { readPrompt, readSegments, checkRequest, render: renderResponse }),
};
