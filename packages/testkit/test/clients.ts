// A conversation on each wire, held the way that wire's own client holds it.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { type ModelServer, type ModelServerOptions, startModelServer, type Wire } from "../src/index.ts";

export const SCHEMA = { type: "object" as const, properties: { path: { type: "string" } } };
const TOOL = { name: "read", description: "Reads.", parameters: SCHEMA };

export async function serve(options?: ModelServerOptions): Promise<ModelServer> {
  const server = await startModelServer(options);
  onTestFinished(server.close);
  return server;
}

export function anthropicClient(server: ModelServer, apiKey = "test-key"): Anthropic {
  return new Anthropic({ baseURL: server.baseUrl("anthropic"), apiKey, maxRetries: 0 });
}

export function openaiClient(server: ModelServer, apiKey = "test-key"): OpenAI {
  return new OpenAI({ baseURL: server.baseUrl("chat"), apiKey, maxRetries: 0 });
}

export function post(server: ModelServer, path: string, body: object, signal?: AbortSignal): Promise<Response> {
  return fetch(server.url + path, { method: "POST", body: JSON.stringify({ model: "m", ...body }), signal });
}

export interface Heard {
  text: string;
  fragments: number;
  calls: { id: string; name: string; arguments: unknown }[];
  stop: unknown;
  inputTokens: number | undefined;
}

/** Sends text, or results for the calls of the last reply, and keeps the reply in its history. */
export type Conversation = (input: string | string[]) => Promise<Heard>;

export const CONVERSATIONS: Record<Wire, (server: ModelServer) => Conversation> = {
  anthropic(server) {
    const messages: Anthropic.MessageParam[] = [];
    let calls: Heard["calls"] = [];
    return async (input) => {
      const content =
        typeof input === "string"
          ? input
          : calls.map(({ id }, at) => ({ type: "tool_result" as const, tool_use_id: id, content: input[at] }));
      messages.push({ role: "user", content });
      const tools = [{ name: TOOL.name, description: TOOL.description, input_schema: SCHEMA }];
      const pieces: string[] = [];
      const reply = await anthropicClient(server)
        .messages.stream({ model: "m", max_tokens: 100, system: "Be brief.", tools, messages })
        .on("text", (piece) => pieces.push(piece))
        .finalMessage();
      messages.push({ role: "assistant", content: reply.content as Anthropic.ContentBlockParam[] });
      calls = reply.content
        .filter((block) => block.type === "tool_use")
        .map(({ id, name, input }) => ({ id, name, arguments: input }));
      return heard(pieces, calls, reply.stop_reason, reply.usage.input_tokens);
    };
  },

  responses(server) {
    const items: OpenAI.Responses.ResponseInputItem[] = [];
    let calls: Heard["calls"] = [];
    return async (input) => {
      if (typeof input === "string") items.push({ role: "user", content: input });
      else
        for (const [at, { id }] of calls.entries())
          items.push({ type: "function_call_output", call_id: id, output: input[at] ?? "" });
      const tools = [{ type: "function" as const, strict: false, ...TOOL }];
      const pieces: string[] = [];
      const reply = await openaiClient(server)
        .responses.stream({ model: "m", store: false, instructions: "Be brief.", tools, input: items })
        .on("response.output_text.delta", ({ delta }) => pieces.push(delta))
        .finalResponse();
      items.push(...(reply.output as OpenAI.Responses.ResponseInputItem[]));
      calls = reply.output
        .filter((item) => item.type === "function_call")
        .map((item) => ({ id: item.call_id, name: item.name, arguments: JSON.parse(item.arguments) }));
      return heard(pieces, calls, reply.status, reply.usage?.input_tokens);
    };
  },

  chat(server) {
    const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "system", content: "Be brief." }];
    let calls: Heard["calls"] = [];
    return async (input) => {
      if (typeof input === "string") messages.push({ role: "user", content: input });
      else
        for (const [at, { id }] of calls.entries())
          messages.push({ role: "tool", tool_call_id: id, content: input[at] ?? "" });
      const tools = [{ type: "function" as const, function: TOOL }];
      const pieces: string[] = [];
      const { choices, usage } = await openaiClient(server)
        .chat.completions.stream({ model: "m", tools, messages, stream_options: { include_usage: true } })
        .on("content", (piece) => pieces.push(piece))
        .finalChatCompletion();
      const [{ message, finish_reason }] = choices as [(typeof choices)[number]];
      messages.push(message);
      calls = (message.tool_calls ?? []).map(({ id, function: call }) => ({
        id,
        name: call.name,
        arguments: JSON.parse(call.arguments),
      }));
      return heard(pieces, calls, finish_reason, usage?.prompt_tokens);
    };
  },

  ollama(server) {
    const messages: object[] = [{ role: "system", content: "Be brief." }];
    return async (input) => {
      if (typeof input === "string") messages.push({ role: "user", content: input });
      else messages.push(...input.map((content) => ({ role: "tool", content })));
      const response = await post(server, "/api/chat", { messages, tools: [{ type: "function", function: TOOL }] });
      const lines = (await response.text())
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      const last = lines.at(-1);
      if (last.error) throw Object.assign(new Error(last.error), { status: response.status });
      const pieces = lines.flatMap(({ message }) => message.content || []);
      const tool_calls = lines.flatMap(({ message }) => message.tool_calls ?? []);
      messages.push({ role: "assistant", content: pieces.join(""), tool_calls });
      const calls = tool_calls.map(({ id, function: call }) => ({ id, name: call.name, arguments: call.arguments }));
      return heard(pieces, calls, last.done_reason, last.prompt_eval_count);
    };
  },
};

function heard(pieces: string[], calls: Heard["calls"], stop: unknown, inputTokens: number | undefined): Heard {
  return { text: pieces.join(""), fragments: pieces.length, calls, stop, inputTokens };
}
