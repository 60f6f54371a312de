import * as z from "zod";
import { type SeenMessage, seenMessage } from "../../server/request.ts";
import { functionTool, readTool } from "../chat/body.ts";
import { payloadOf, type WireFormat } from "../format.ts";
import { conform, jsonObject, Refusal } from "../refusal.ts";
import { messageSegment, splitSystem, toolSegments } from "../segments.ts";
import { renderChat } from "./render.ts";

const DEFAULT_NUM_CTX = 4096;

const message = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: z.string().optional(),
  thinking: z.string().optional(),
  images: z.array(z.base64("illegal base64 data")).nullish(),
  tool_calls: z
    .array(
      z.object({ id: z.string().optional(), function: z.object({ name: z.string().min(1), arguments: jsonObject }) }),
    )
    .nullish(),
  tool_call_id: z.string().optional(),
});
const ollamaBody = z.object({
  model: z.string().min(1, "model is required"),
  messages: z.array(message).min(1),
  tools: z.array(functionTool).nullish(),
  stream: z.boolean().optional(),
  think: z.union([z.boolean(), z.enum(["low", "medium", "high", "max"])]).optional(),
  options: z.object({ num_ctx: z.int().min(1).optional(), num_predict: z.int().optional() }).optional(),
});

export const ollama: WireFormat = {
  contentType: "application/x-ndjson",
  encode: (data) => `${payloadOf(data)}\n`,
  errorBody: (problem) => ({ error: problem.message }),
  streamError: (problem) => [{ error: problem.message }],
  read(json) {
    const body = conform(ollamaBody, json);
    const { messages, unpaired } = readMessages(body.messages);
    return {
      prompt: {
        model: body.model,
        stream: body.stream ?? true,
        maxTokens: body.options?.num_predict,
        tools: (body.tools ?? []).map(readTool),
        ...splitSystem(messages),
      },
      segments: [
        ...toolSegments(body.tools),
        ...messages.map((seen, index) => messageSegment(`messages[${index}]`, body.messages[index] ?? {}, seen)),
      ],
      truncatesAt: body.options?.num_ctx ?? DEFAULT_NUM_CTX,
      check() {
        // Ollama itself would pass such a history to the model, which is worse than being told.
        if (unpaired !== undefined) throw new Refusal(`messages[${unpaired}]: tool calls and results do not pair up`);
      },
      render: (answer) => renderChat(body.model, answer),
    };
  },
};

/** Ids are optional on this wire: without them, results answer calls in order. */
function readMessages(sent: readonly z.input<typeof message>[]): { messages: SeenMessage[]; unpaired?: number } {
  const faults: number[] = [];
  let open: string[] = [];
  const messages = sent.map(({ role, content = "", thinking, images, tool_calls, tool_call_id }, at) => {
    const seen = seenMessage(role, {
      text: content,
      images: images?.length ?? 0,
      thinking: thinking ? [thinking] : [],
    });
    if (role === "tool") {
      const position = Math.max(0, open.indexOf(tool_call_id ?? ""));
      const [callId] = open.splice(position, 1);
      if (callId === undefined) faults.push(at);
      return { ...seen, callId: callId ?? "" };
    }
    if (open.length > 0) faults.push(at);
    seen.calls = (tool_calls ?? []).map(({ id, function: call }, index) => ({
      id: id ?? `${at}.${index}`,
      name: call.name,
      arguments: call.arguments,
    }));
    open = seen.calls.map(({ id }) => id);
    return seen;
  });
  if (open.length > 0) faults.push(sent.length - 1);
  return { messages, unpaired: faults[0] };
}
