import { dataEvent, type WireFormat } from "../format.ts";
import { openaiError } from "../openai.ts";
import { conform } from "../refusal.ts";
import { chatBody } from "./body.ts";
import { checkRequest } from "./check.ts";
import { readPrompt, readSegments } from "./read.ts";
import { renderCompletion } from "./render.ts";

export const chat: WireFormat = {
  contentType: "text/event-stream",
  encode: dataEvent,
  errorBody: (problem) => ({ error: openaiError(problem) }),
  streamError: (problem) => [{ error: openaiError(problem) }],
  read(json) {
    const body = conform(chatBody, json);
    const prompt = readPrompt(body);
    return {
      prompt,
      segments: readSegments(body),
      check: (circumstances) => checkRequest(body, prompt, circumstances),
      render: (answer, circumstances) => renderCompletion(body, answer, circumstances),
    };
  },
};
