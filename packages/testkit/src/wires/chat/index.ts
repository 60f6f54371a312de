import { dataEvent, type WireFormat } from "../format.ts";
import { openaiError } from "../openai.ts";
import { reader } from "../reader.ts";
import { chatBody } from "./body.ts";
import { checkRequest } from "./check.ts";
import { readPrompt, readSegments } from "./read.ts";
import { renderCompletion } from "./render.ts";

export const chat: WireFormat = {
  contentType: "text/event-stream",
  encode: dataEvent,
  errorBody: (problem) => ({ error: openaiError(problem) }),
  streamError: (problem) => [{ error: openaiError(problem) }],
  read: reader(chatBody, { readPrompt, readSegments, checkRequest, render: renderCompletion }),
};
