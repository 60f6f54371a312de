import type OpenAI from "openai";
import { describe, expect, test } from "vitest";
import type { ModelServer } from "../src/index.ts";
import { openaiClient, SCHEMA, serve } from "./clients.ts";

const GO = { role: "user", content: "Go" };
const call = (call_id: string, extra?: object): object => ({
  type: "function_call",
  call_id,
  name: "read",
  arguments: "{}",
  ...extra,
});
const output = (call_id: string): object => ({ type: "function_call_output", call_id, output: "ok" });
const tool = (name: string, parameters: object = SCHEMA): object => ({ type: "function", name, parameters });
const history = (...items: unknown[]): object => ({ input: [GO, ...items] });

function send(server: ModelServer, body: object): Promise<OpenAI.Responses.Response> {
  return openaiClient(server).responses.create({ model: "m", store: false, input: "Go", ...body });
}

test.each<[string, object, string]>([
  ["a call without an output", history(call("a")), "No tool output found for function call a"],
  ["an output without a call", history(output("a")), "No tool call found"],
  ["a repeated call id", history(call("a"), output("a"), call("a"), output("a")), "Duplicate item"],
  ["a long call id", history(call("a".repeat(65)), output("a".repeat(65))), "input[1].call_id"],
  ["another provider's item id", history(call("a", { id: "toolu_1" }), output("a")), "begins with 'fc'"],
  ["broken arguments", history(call("a", { arguments: '{"pa' }), output("a")), "input[1].arguments"],
  ["an empty message", history({ role: "assistant", content: [] }), "must not be empty"],
  ["an empty text part", history({ role: "user", content: [{ type: "input_text", text: "" }] }), "must not be empty"],
  ["input text from the model", history({ role: "assistant", content: [{ type: "input_text", text: "Hi" }] }), "role"],
  ["a dotted tool name", { tools: [tool("a.b")] }, "does not match pattern"],
  ["two tools of one name", { tools: [tool("a"), tool("a")] }, "duplicate"],
  ["a root anyOf", { tools: [tool("a", { ...SCHEMA, anyOf: [] })] }, "at the top level"],
  ["sampling on a reasoning model", { model: "gpt-6.1-sol", temperature: 1 }, "'temperature' is not supported"],
  ["a parameter of chat completions", { max_tokens: 100 }, "'max_tokens' is not supported"],
  ["an overfull window", { input: "word".repeat(1000) }, "exceeds the context window"],
  ["an output cap that overfills it", { max_output_tokens: 1000 }, "exceeds the context window"],
])("%s is refused", async (_, body, reason) => {
  const server = await serve({ script: ["Unused."], window: 1000 });

  await expect(send(server, body)).rejects.toMatchObject({
    status: 400,
    type: "invalid_request_error",
    message: expect.stringContaining(reason),
  });
});

describe("reasoning", () => {
  type Items = Record<"partial" | "reasoning" | "called", object>;

  async function replay(pick: (items: Items) => object[]): Promise<OpenAI.Responses.Response> {
    const server = await serve({ script: [{ thinking: "Hm.", calls: [{ id: "a", name: "read" }] }, "Fine."] });
    const seen: object[] = [];
    for await (const event of await openaiClient(server).responses.create({ model: "m", input: "Go", stream: true })) {
      if ("item" in event) seen.push(event.item);
    }
    const [partial = {}, reasoning = {}, , called = {}] = seen;
    return send(server, history(...pick({ partial, reasoning, called })));
  }

  test("is accepted whole, or left out together with the id of its item", async () => {
    expect((await replay(({ reasoning, called }) => [reasoning, called, output("a")])).output_text).toBe("Fine.");
    expect((await replay(() => [call("a"), output("a")])).output_text).toBe("Fine.");
  });

  test.each<[string, (items: Items) => object[], string]>([
    ["as first announced", ({ partial, called }) => [partial, called, output("a")], "could not be verified"],
    [
      "as a bare id",
      ({ reasoning }) => [{ ...reasoning, encrypted_content: null }, call("a"), output("a")],
      "not found",
    ],
    ["without its following item", ({ reasoning }) => [reasoning, GO], "required following item"],
    ["when missing before its item", ({ called }) => [called, output("a")], "required 'reasoning' item"],
  ])("is refused %s", async (_, pick, reason) => {
    await expect(replay(pick)).rejects.toThrow(reason);
  });
});

test("the cache serves an exact prefix of 1,024 tokens or more, to the same model", async () => {
  const server = await serve({ script: () => "Yes." });
  const instructions = "word".repeat(2000);
  const cached = async (body: object): Promise<unknown> =>
    (await send(server, body)).usage?.input_tokens_details.cached_tokens;

  expect(await cached({ instructions })).toBe(0);
  expect(await cached({ instructions, ...history(GO) })).toBe(2009);
  expect(await cached({ instructions, input: "Other" })).toBe(2004);
  expect(await cached({ instructions, tools: [tool("a")] })).toBe(0);
  expect(await cached({ instructions, model: "other" })).toBe(0);
  expect([await cached({}), await cached({})]).toEqual([0, 0]);
});
