import type Anthropic from "@anthropic-ai/sdk";
import { describe, expect, test } from "vitest";
import type { ModelServer } from "../src/index.ts";
import { anthropicClient, SCHEMA, serve } from "./clients.ts";

const MARK = { cache_control: { type: "ephemeral" } };
const text = (words: string, extra?: object): object => ({ type: "text", text: words, ...extra });
const user = (...content: object[]): object => ({ role: "user", content });
const assistant = (...content: object[]): object => ({ role: "assistant", content });
const call = (id: string): object => ({ type: "tool_use", id, name: "read", input: {} });
const result = (id: string): object => ({ type: "tool_result", tool_use_id: id, content: "ok" });
const tool = (name: string, input_schema: object = SCHEMA): object => ({ name, input_schema });
const GO = user(text("Go"));
const history = (...messages: object[]): object => ({ messages: [GO, ...messages] });

function send(server: ModelServer, body: object): Promise<Anthropic.Message> {
  const params = { model: "m", max_tokens: 100, messages: [GO], ...body } as Anthropic.MessageCreateParamsNonStreaming;
  return anthropicClient(server).messages.create(params);
}

test.each<[string, object, string]>([
  ["a call without a result", history(assistant(call("a"), call("b")), user(result("a"))), "immediately after: b"],
  ["a result without a call", history(assistant(text("Hi")), user(result("a"))), "unexpected `tool_use_id`"],
  ["two results for one call", history(assistant(call("a")), user(result("a"), result("a"))), "unexpected"],
  ["text before a result", history(assistant(call("a")), user(text("Hi"), result("a"))), "immediately after"],
  ["an illegal id", history(assistant(call("read:0")), user(result("read:0"))), "tool_use.id"],
  [
    "a repeated id",
    history(assistant(call("a")), user(result("a")), assistant(call("a")), user(result("a"))),
    "must be unique",
  ],
  ["arguments that are no object", history(assistant({ ...call("a"), input: "{" }), user(result("a"))), "0.input"],
  ["an empty text block", { messages: [user(text(""))] }, "must be non-empty"],
  ["a blank text block", { system: [text(" \n")] }, "non-whitespace"],
  [
    "an empty block in a result",
    history(assistant(call("a")), user({ ...result("a"), content: [text("")] })),
    "non-empty",
  ],
  ["an empty message", history(assistant(), GO), "non-empty content"],
  ["a history that ends with the model", history(assistant(text("Hi"))), "prefill"],
  ["an unknown field", { messages: [user(text("Hi", { label: "r1" }))] }, "content.0.label: Extra inputs"],
  ["a dotted tool name", { tools: [tool("a.b")] }, "should match pattern"],
  ["a long tool name", { tools: [tool("a".repeat(65))] }, "should match pattern"],
  ["two tools of one name", { tools: [tool("a"), tool("a")] }, "must be unique"],
  ["a root anyOf", { tools: [tool("a", { ...SCHEMA, anyOf: [] })] }, "at the top level"],
  ["a sampling parameter", { temperature: 0 }, "temperature"],
  ["disabled thinking on Opus", { model: "claude-opus-5-5", thinking: { type: "disabled" } }, "not supported"],
  ["five breakpoints", { ...MARK, system: Array(4).fill(text("Hi", MARK)) }, "Found 5"],
  ["an overfull window", { messages: [user(text("word".repeat(1000)))] }, "prompt is too long: 1004 tokens > 1000"],
  ["an output cap that overfills it", { max_tokens: 1000 }, "exceed context limit"],
  [
    "forged thinking",
    history(assistant({ type: "thinking", thinking: "Hm", signature: "x" }), GO),
    "Invalid `signature`",
  ],
])("%s is refused", async (_, body, reason) => {
  const server = await serve({ script: ["Unused."], window: 1000 });

  await expect(send(server, body)).rejects.toMatchObject({
    status: 400,
    error: { type: "error", error: { type: "invalid_request_error", message: expect.stringContaining(reason) } },
  });
});

test("a paused reply may be sent back to be continued", async () => {
  const server = await serve({ script: [{ text: "So far", stop: "pause" }, "and on."] });
  const { content, stop_reason } = await send(server, {});

  expect(stop_reason).toBe("pause_turn");
  expect((await send(server, history(assistant(...content)))).stop_reason).toBe("end_turn");
});

describe("thinking", () => {
  const FIXED = { system: "Be brief.", tools: [tool("read")] };

  async function replay(change: object, first = GO, edit: object = {}): Promise<unknown> {
    const reply = { thinking: "Hm.", redactedThinking: true, text: "Hi" };
    const { content } = await send(await serve({ script: [reply] }), FIXED);
    const messages = [first, assistant({ ...content[0], ...edit }, ...content.slice(1)), GO];
    return send(await serve({ script: ["Fine."] }), { ...FIXED, messages, ...change });
  }

  test("is accepted by any server while only cache markers have moved", async () => {
    const marked = { system: [text("Be brief.", MARK)], tools: [{ ...tool("read"), ...MARK }] };

    expect(await replay(marked, user(text("Go", MARK)))).toMatchObject({ content: [{ text: "Fine." }] });
  });

  test.each<[string, object, object]>([
    ["the system prompt", { system: "Be long." }, GO],
    ["the tools", { tools: [tool("read"), tool("write")] }, GO],
    ["an earlier message", {}, user(text("Stop"))],
  ])("is refused after a change to %s", async (_, change, first) => {
    await expect(replay(change, first)).rejects.toThrow("bound to a different conversation");
  });

  test("is refused when its own text changed", async () => {
    await expect(replay({}, GO, { thinking: "Other." })).rejects.toThrow("Invalid `signature`");
  });
});

describe("the cache", () => {
  const LONG = "word".repeat(2000);
  const blocks = (count: number): object[] => [...Array(count - 1).fill(text("more")), text("more", MARK)];

  async function usageAfter(first: object[], second: object[]): Promise<Anthropic.Usage> {
    const server = await serve({ script: () => "Yes." });
    await send(server, { messages: [user(...first)] });
    return (await send(server, { messages: [user(...second)] })).usage;
  }

  test("reads up to an earlier breakpoint, writes up to the last, and charges the rest", async () => {
    expect(await usageAfter([text(LONG, MARK)], [text(LONG), ...blocks(19), text("tail")])).toMatchObject({
      cache_read_input_tokens: 2004,
      cache_creation_input_tokens: 19 * 5,
      input_tokens: 5,
    });
  });

  test.each<[string, object[], object[]]>([
    ["beyond the look-back", [text(LONG, MARK)], [text(LONG), ...blocks(20)]],
    ["that had no breakpoint", [text(LONG)], [text(LONG, MARK)]],
    ["that is too short", [text("Hi", MARK)], [text("Hi", MARK)]],
    ["that changed", [text(LONG, MARK)], [text(`${LONG}!`, MARK)]],
  ])("misses a prefix %s", async (_, first, second) => {
    expect((await usageAfter(first, second)).cache_read_input_tokens).toBe(0);
  });
});
