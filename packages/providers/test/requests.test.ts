import type { JsonObject, ToolSpec } from "@cambium/protocol";
import { WIRES } from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import { callsIn, IMAGE, READ, rig } from "./rig.ts";

const tool = (name: string, parameters: JsonObject = READ.parameters): ToolSpec => ({ ...READ, name, parameters });
const READING = { calls: [{ name: "read", arguments: { path: "a" } }] };

describe.for(WIRES)("on the %s wire", (wire) => {
  test("images go in from a person and from a tool", async () => {
    const chat = await rig(wire, { script: [READING, "Red."] });
    await chat.say(IMAGE).ask({}, [IMAGE]);
    await chat.ask();
    expect(chat.sent.messages.reduce((sum, { images }) => sum + images, 0)).toBe(2);
  });

  test("illegal tool names are sent as distinct legal ones, and mapped back", async () => {
    const names = ["a.b", "a_b", `${"x".repeat(79)}1`, `${"x".repeat(79)}2`];
    const chat = await rig(wire, {
      tools: names.map((name) => tool(name)),
      script: [({ tools }) => ({ calls: tools.map(({ name }) => ({ name })) }), "Done."],
    });

    expect(callsIn(await chat.ask()).map(({ name }) => name)).toEqual(names);
    await chat.ask();
    expect(chat.sent.calls.map(({ name }) => name)).toEqual(chat.sent.tools.map(({ name }) => name));
  });

  test("a union at the root of a schema is merged, and a hopeless schema costs only its tool", async () => {
    const branch = (key: string): JsonObject => ({
      properties: { id: {}, [key]: { type: "string" } },
      required: ["id", key],
    });
    const union = tool("union", { type: "object", anyOf: [branch("a"), branch("b")] });
    const chat = await rig(wire, { tools: [union, tool("hopeless", { $ref: "#" }), READ] });
    await chat.ask();
    await chat.say("Again").ask();

    expect(chat.sent.tools.map(({ name }) => name)).toEqual(["union", "read"]);
    expect(chat.sent.tools[0]?.parameters).toEqual({
      type: "object",
      properties: { id: {}, a: { type: "string" }, b: { type: "string" } },
      required: ["id"],
    });
    expect(chat.notices).toEqual([expect.stringContaining("hopeless is disabled")]);
  });
});

test("Moonshot gets its own ids, its reasoning, and schemas in the form it takes", async () => {
  const nested = { type: "object", properties: { type: { type: "string", anyOf: [{ minLength: 1 }, { const: "" }] } } };
  const chat = await rig("chat", {
    provider: "moonshot",
    dialects: ["moonshot"],
    tools: [tool("read", nested)],
    settings: { temperature: 0.2, max_tokens: 500 },
    script: () => READING,
  });
  for (let step = 0; step < 3; step++) await chat.ask();

  expect(chat.server.refusals).toEqual([]);
  expect(chat.sent.calls.map(({ id }) => id)).toEqual(["read:0", expect.not.stringMatching("read:0")]);
  expect(chat.sent.messages[1]?.thinking).toEqual(["Thinking."]);
  expect(chat.sent.body).toMatchObject({ max_completion_tokens: 500 });
  expect(chat.sent.body).not.toHaveProperty("temperature");
});

test.for([
  ["moonshot", "moonshot", "kimi-k3"],
  ["google", "gemini", "gemini-3.8-flash"],
  ["openai_compatible", "mistral", "mistral-large"],
] as const)("%s takes over a tool loop that another provider began (%s)", async ([provider, dialect, model]) => {
  const chat = await rig("anthropic", { dialects: [dialect], script: () => ({ ...READING, thinking: "Mine." }) });
  await chat.ask();
  chat.model = { provider, model };
  await chat.ask();
  await chat.ask();

  expect(chat.server.refusals).toEqual([]);
  expect(chat.sent.results).toHaveLength(2);
  expect(chat.sent.messages[1]?.thinking).not.toContain("Mine.");
});

test("a schema that refers to itself is unrolled once for Google", async () => {
  const node = { type: "object", properties: { next: { $ref: "#/$defs/node" } } };
  const chat = await rig("chat", { provider: "google", tools: [tool("tree", { ...node, $defs: { node } })] });
  await chat.ask();

  expect(chat.sent.tools[0]?.parameters).toEqual({
    type: "object",
    properties: { next: { type: "object", properties: { next: { type: "object" } } } },
  });
});

test.for([
  ["anthropic", "claude-opus-5-5", undefined, { output_config: { effort: "high" }, max_tokens: 900 }],
  ["responses", "gpt-6.1-sol", undefined, { reasoning: { effort: "high" }, max_output_tokens: 900, store: false }],
  ["responses", "gpt-4.1", 0.2, { prompt_cache_key: "s1" }],
  ["chat", "qwen3", 0.2, { reasoning_effort: "high", max_tokens: 900 }],
  ["ollama", "qwen3", undefined, { think: "high", options: { temperature: 0.2, num_predict: 900 } }],
] as const)(
  "settings are spelt for %s, and %s gets a temperature only if it takes one",
  async ([wire, model, temperature, body]) => {
    const chat = await rig(wire, { model, settings: { temperature: 0.2, reasoning_effort: "low", max_tokens: 900 } });
    await chat.ask({ effort: "high" });

    expect(chat.server.requests).toHaveLength(1);
    expect(chat.sent.body).toMatchObject(body);
    expect(chat.sent.body.temperature).toBe(temperature);
  },
);

test("Claude is asked to show its thinking, unless a request says how it is to think", async () => {
  const chat = await rig("anthropic", { model: "claude-opus-5-5" });
  await chat.ask();
  expect(chat.sent.body).toMatchObject({ max_tokens: 128_000, thinking: { type: "adaptive", display: "summarized" } });

  chat.model = { provider: "anthropic", model: "claude-haiku-4-5" };
  await chat.ask({ thinking: "enabled", maxTokens: 4000 });
  expect(chat.sent.body.thinking).toEqual({ type: "enabled", budget_tokens: 2000 });
});

test("Codex is sent no output budget", async () => {
  const chat = await rig("responses", {
    provider: "openai_codex",
    model: "gpt-6.1-sol",
    settings: { max_tokens: 900 },
  });
  expect(await chat.ask()).not.toHaveProperty("maxTokens");
  expect(chat.sent.maxTokens).toBeUndefined();
});

test.for([
  ["anthropic", { tools: [{ type: "web_search_20250305", name: "web_search" }] }],
  ["openai", { tools: [{ type: "web_search" }] }],
  ["openrouter", { plugins: [{ id: "web" }] }],
] as const)("%s's own search takes the place of the web_search tool", async ([provider, body]) => {
  const chat = await rig("chat", { provider, tools: [tool("web_search")], settings: { provider_web_search: true } });
  await chat.ask();
  expect(chat.sent.body).toMatchObject(body);
  expect(chat.sent.raw).not.toContain(READ.description);
});

test("a provider without a search of its own says so and keeps the tool", async () => {
  const chat = await rig("chat", { tools: [tool("web_search")], settings: { provider_web_search: true } });
  await chat.ask();
  expect([chat.sent.tools.length, chat.notices]).toEqual([1, [expect.stringContaining("no web search")]]);
});

test("Anthropic's cache is hit even after a step of more than twenty blocks", async () => {
  const wide = { calls: Array.from({ length: 30 }, () => ({ name: "read" })) };
  const chat = await rig("anthropic", { script: [wide, "Done."], settings: { cache_ttl: "1h" } });
  const first = await chat.say("word ".repeat(8000)).ask();
  const second = await chat.ask();

  expect(second.usage.cache_read_tokens).toBe(first.usage.input_tokens);
  expect(chat.sent.raw.match(/"cache_control":\{"type":"ephemeral","ttl":"1h"\}/g)).toHaveLength(3);
});

test("an image is read once, however many requests carry it", async () => {
  const chat = await rig("anthropic");
  const reads: string[] = [];
  const readBlob = async (id: string): Promise<Uint8Array> => Buffer.from(`GIF8${reads.push(id)}`);
  await chat.say(IMAGE).ask({ readBlob });
  await chat.say("And now?").ask({ readBlob });

  expect(reads).toEqual(["png"]);
  expect(chat.sent.raw).toContain('"media_type":"image/gif"');
});

test("a model that takes no images is told that one was left out", async () => {
  const chat = await rig("chat", { settings: { models: [{ id: "scripted", images: false }] } });
  await chat.say("Look", IMAGE).ask();
  expect(chat.sent.messages).toMatchObject([{ images: 0, text: expect.stringContaining("does not take images") }]);
});
