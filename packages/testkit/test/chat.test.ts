import type OpenAI from "openai";
import { expect, test } from "vitest";
import type { Dialect, ModelServer } from "../src/index.ts";
import { CONVERSATIONS, openaiClient, SCHEMA, serve } from "./clients.ts";

const GO = { role: "user" as const, content: "Go" };
const call = (id: string, json = "{}", extra?: object): object => ({
  role: "assistant",
  tool_calls: [{ id, type: "function", function: { name: "read", arguments: json }, ...extra }],
});
const result = (tool_call_id: string, content: unknown = "ok"): object => ({ role: "tool", tool_call_id, content });
const tool = (name: string, parameters: object = SCHEMA): object => ({
  type: "function",
  function: { name, parameters },
});
const history = (...messages: unknown[]): object => ({ messages: [GO, ...messages] });

function send(server: ModelServer, body: object): Promise<OpenAI.ChatCompletion> {
  return openaiClient(server).chat.completions.create({ model: "m", messages: [GO], ...body });
}

test.each<[string, object, string]>([
  ["a call without a result", history(call("a")), "did not have response messages: a"],
  ["a message between a call and its result", history(call("a"), GO, result("a")), "must be followed by tool messages"],
  ["a result without a call", history(result("a")), "must be a response"],
  ["a repeated id", history(call("a"), result("a"), call("a"), result("a")), "duplicate tool call id"],
  ["a long id", history(call("a".repeat(41)), result("a".repeat(41))), "tool_calls[0].id"],
  ["broken arguments", history(call("a", '{"pa'), result("a")), "function.arguments"],
  [
    "an image in a result",
    history(call("a"), result("a", [{ type: "image_url", image_url: { url: "x" } }])),
    "2.content",
  ],
  ["an empty message", history({ role: "assistant", content: "" }, GO), "must not be empty"],
  ["an empty text part", history({ role: "user", content: [{ type: "text", text: "" }] }), "must not be empty"],
  ["an empty list of calls", history({ role: "assistant", content: "Hi", tool_calls: [] }, GO), "empty array"],
  ["a dotted tool name", { tools: [tool("a.b")] }, "does not match pattern"],
  ["a root anyOf", { tools: [tool("a", { ...SCHEMA, anyOf: [] })] }, "at the top level"],
  ["an overfull window", history({ role: "user", content: "word".repeat(1000) }), "maximum context length is 1000"],
  ["an output cap that overfills it", { max_tokens: 1000 }, "1000 in the completion"],
])("%s is refused", async (_, body, reason) => {
  const server = await serve({ script: ["Unused."], window: 1000 });

  await expect(send(server, body)).rejects.toMatchObject({ status: 400, message: expect.stringContaining(reason) });
});

const FORGED = { extra_content: { google: { thought_signature: "forged" } } };
const NESTED_ANY_OF = { type: "object", properties: { path: { type: "string", anyOf: [] } } };

test.each<[Dialect, string, object]>([
  ["moonshot", "reasoning_content is missing", history(call("a"), result("a"))],
  ["moonshot", "cannot specify both", { thinking: { type: "enabled" }, reasoning_effort: "high" }],
  ["moonshot", "when using anyOf", { tools: [tool("a", NESTED_ANY_OF)] }],
  ["gemini", "missing a `thought_signature`", history(call("a"), result("a"))],
  ["gemini", "Corrupted thought signature", history(call("a", "{}", FORGED), result("a"))],
  ["mistral", "with a length of 9", history(call("call_1"), result("call_1"))],
  ["mistral", "after role 'tool'", history(call("abcdefghi"), result("abcdefghi"), GO)],
  ["mistral", "max_completion_tokens", { max_completion_tokens: 9 }],
  ["no_max_tokens", "Use 'max_completion_tokens' instead", { max_tokens: 9 }],
  ["no_max_completion_tokens", "'max_completion_tokens' is not supported", { max_completion_tokens: 9 }],
])("only the %s dialect answers: %s", async (dialect, reason, body) => {
  await expect(send(await serve({ dialects: [dialect] }), body)).rejects.toThrow(reason);
  await expect(send(await serve({ script: ["Fine."] }), body)).resolves.toMatchObject({ object: "chat.completion" });
});

test.each<Dialect>(["moonshot", "gemini", "mistral"])("the %s dialect accepts its own reply back", async (dialect) => {
  const server = await serve({
    dialects: [dialect],
    script: [{ calls: [{ name: "read" }, { name: "read" }] }, "Fine."],
  });
  const message = (await send(server, {})).choices[0]?.message;
  const reply = await send(server, history(message, ...(message?.tool_calls ?? []).map(({ id }) => result(id))));

  expect(reply.choices[0]?.message.content).toBe("Fine.");
});

test("Gemini streams calls without an index, signs the first, and finishes with stop", async () => {
  const server = await serve({ dialects: ["gemini"], script: [{ calls: [{ name: "read" }, { name: "read" }] }] });
  const stream = await openaiClient(server).chat.completions.create({ model: "m", messages: [GO], stream: true });
  const choices = (await Array.fromAsync(stream)).flatMap((chunk) => chunk.choices);
  const pieces = choices.flatMap(({ delta }) => delta.tool_calls ?? []);

  expect(pieces.filter((piece) => "index" in piece)).toEqual([]);
  expect(pieces.filter((piece) => "extra_content" in piece)).toHaveLength(1);
  expect(choices.at(-1)?.finish_reason).toBe("stop");
});

test("a stream carries usage only when it is asked for and scripted", async () => {
  const server = await serve({ script: ["Hi", { text: "Hi", usage: null }] });
  const unasked = await openaiClient(server)
    .chat.completions.stream({ model: "m", messages: [GO] })
    .finalChatCompletion();

  expect(unasked.usage).toBeUndefined();
  expect((await CONVERSATIONS.chat(server)("Go")).inputTokens).toBeUndefined();
});
