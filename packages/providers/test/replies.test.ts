import { type JsonObject, textOf } from "@cambium/protocol";
import { type Reply, WIRES } from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import { callsIn, rig } from "./rig.ts";

const delta = (fields: JsonObject, finish_reason?: string): JsonObject => ({
  choices: [{ delta: fields, finish_reason }],
});
const fragment = (fields: JsonObject): JsonObject => delta({ tool_calls: [fields] });
const chunks = (...raw: JsonObject[]): Reply => ({ raw: [...raw, delta({}, "stop"), "[DONE]"] });

describe.for(WIRES)("on the %s wire", (wire) => {
  test("text, reasoning and calls are streamed, counted and sent back", async () => {
    const calls = [{ name: "read", arguments: { path: "é.txt" } }];
    const chat = await rig(wire, { script: [{ thinking: "Hmm.", text: "Looking 👀", calls }, "Done."] });
    const reply = await chat.ask();

    expect(chat.shown).toBe("Looking 👀");
    expect(chat.events).toContainEqual({ type: "delta", kind: "thinking", text: "H" });
    expect(callsIn(reply)).toMatchObject(calls);
    expect(reply.usage).toMatchObject({ input_tokens: chat.sent.usage.input, output_tokens: chat.sent.usage.output });

    await chat.ask();
    expect(chat.sent.messages[1]).toMatchObject({ text: "Looking 👀", thinking: ["Hmm."], calls });
    expect(chat.sent).toMatchObject({ extendsPrevious: true, results: [{ text: "[r2] ok" }] });
  });

  test("usage that was not reported is null", async () => {
    const chat = await rig(wire, { script: [{ text: "Hi.", usage: null }] });
    expect(Object.values((await chat.ask()).usage)).toEqual([null, null, null, null, null]);
  });
});

test.for([
  ["anthropic", "length"],
  ["anthropic", "end"],
  ["responses", "length"],
  ["responses", "end"],
  ["chat", "length"],
  ["chat", "end"],
] as const)("half-written arguments are never repaired (%s, %s)", async ([wire, stop]) => {
  const calls = [
    { name: "read", arguments: { path: "whole" } },
    { name: "read", arguments: '{"path":"hal' },
  ];
  const chat = await rig(wire, { script: [{ calls, stop }, "Done."] });
  const [whole, half] = callsIn(await chat.ask());

  expect(whole).not.toHaveProperty("invalid");
  expect(half).toMatchObject({ invalid: expect.stringContaining("cut off") });
  await chat.ask();
  expect(chat.sent.calls.map((call) => call.arguments)).toEqual([{ path: "whole" }, {}]);
});

test("a call that was cut off before its first argument is not taken for one without arguments", async () => {
  const chat = await rig("chat", { script: [{ calls: [{ name: "read", arguments: "" }], stop: "length" }] });
  expect(callsIn(await chat.ask())[0]?.invalid).toContain("cut off");
});

describe("fragments of calls on the chat wire", () => {
  async function callsOf(...raw: JsonObject[]): Promise<[string, JsonObject][]> {
    const chat = await rig("chat", { script: [chunks(...raw)] });
    return callsIn(await chat.ask()).map((call) => [call.id, call.arguments]);
  }

  test("without an index they belong to the latest call, and a new id starts another", async () => {
    const calls = await callsOf(
      fragment({ id: "a", function: { name: "read", arguments: '{"path":' } }),
      fragment({ function: { arguments: '"1"}' } }),
      fragment({ id: "b", function: { name: "read", arguments: '{"path":"2"}' } }),
    );
    expect(calls).toEqual([
      ["a", { path: "1" }],
      ["b", { path: "2" }],
    ]);
  });

  test("interleaved, they are merged by index; a late id is taken and a missing one is made", async () => {
    const calls = await callsOf(
      fragment({ index: 0, function: { name: "read", arguments: '{"path":' } }),
      fragment({ index: 1, function: { name: "read", arguments: '{"path":' } }),
      fragment({ index: 0, id: "late", function: { name: null, arguments: '"1"}' } }),
      fragment({ index: 1, function: { arguments: '"2"}' } }),
    );
    expect(calls).toEqual([
      ["late", { path: "1" }],
      [expect.stringMatching(/^call_\w+$/), { path: "2" }],
    ]);
  });

  test("whole calls that share index 0 and have no ids stay apart", async () => {
    const whole = (path: string): JsonObject =>
      fragment({ index: 0, id: "", function: { name: "read", arguments: { path } } });
    expect((await callsOf(whole("1"), whole("2"))).map(([, input]) => input)).toEqual([{ path: "1" }, { path: "2" }]);
  });
});

test("a thought signature that comes alone goes back on its own call and on no other", async () => {
  const extra_content = { google: { thought_signature: "c2ln+/==" } };
  const open = (index: number): JsonObject =>
    fragment({ index, id: `c${index}`, function: { name: "read", arguments: "{}" } });
  const chat = await rig("chat", {
    provider: "google",
    script: [chunks(open(0), fragment({ index: 0, extra_content }), open(1)), "Done."],
  });
  await chat.ask();
  await chat.ask();

  const { messages } = JSON.parse(chat.sent.raw);
  expect(messages[2].tool_calls.map((call: JsonObject) => call.extra_content)).toEqual([extra_content, undefined]);
});

test("signed reasoning that OpenRouter streams in pieces goes back whole", async () => {
  const piece = (fields: JsonObject): JsonObject =>
    delta({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const first = chunks(piece({ text: "a" }), piece({ text: "b" }), piece({ signature: "s" }), delta({ content: "Hi" }));
  const chat = await rig("chat", { provider: "openrouter", script: [first, "Done."] });
  await chat.ask();
  await chat.say("More").ask();

  expect(JSON.parse(chat.sent.raw).messages[2].reasoning_details).toEqual([
    { type: "reasoning.text", index: 0, text: "ab", signature: "s" },
  ]);
});

test.for([
  ["in a last chunk without choices", { choices: [], usage: { prompt_tokens: 7, completion_tokens: 3 } }],
  ["inside the choice", { choices: [{ delta: {}, usage: { prompt_tokens: 7, completion_tokens: 3 } }] }],
  ["in Groq's own field", { choices: [], x_groq: { usage: { prompt_tokens: 7, completion_tokens: 3 } } }],
] as const)("usage is found %s, and zeros after it do not replace it", async ([, chunk]) => {
  const zeros = { choices: [], usage: { prompt_tokens: 0, completion_tokens: 0 } };
  const chat = await rig("chat", { script: [{ raw: [delta({ content: "Hi" }, "stop"), chunk, zeros, "[DONE]"] }] });

  expect((await chat.ask()).usage).toMatchObject({ input_tokens: 7, output_tokens: 3 });
  expect(chat.sent.body.stream_options).toEqual({ include_usage: true });
});

test("a Responses reply that used its whole budget is cut off, even if the server calls it complete", async () => {
  const chat = await rig("responses", { script: [{ text: "And then", usage: { output: 16 } }] });
  expect(await chat.ask({ maxTokens: 16 })).toMatchObject({ stop: "length", maxTokens: 16 });
});

test.for([
  ["pause", "pause"],
  ["refusal", "refusal"],
  ["window", "length"],
] as const)("Anthropic's %s stop is reported as %s", async ([stop, reported]) => {
  const chat = await rig("anthropic", { script: [{ text: "So", stop }] });
  expect((await chat.ask()).stop).toBe(reported);
});

test("a provider's search goes back with its result, unless it has none or the provider refuses it", async () => {
  const block = (index: number, content_block: JsonObject): JsonObject => ({
    type: "content_block_start",
    index,
    content_block,
  });
  const search = (id: string): JsonObject => ({
    type: "server_tool_use",
    id,
    name: "web_search",
    input: { query: "q" },
  });
  const found = { type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: [] };
  const raw = [
    block(0, search("srvtoolu_1")),
    block(1, found),
    block(2, search("srvtoolu_2")),
    { type: "some_future_event" },
    { type: "message_delta", delta: { stop_reason: "pause_turn" } },
    { type: "message_stop" },
  ];
  const chat = await rig("anthropic", { script: [{ raw }, "Done."] });
  await chat.ask();
  await chat.ask();

  expect(JSON.parse(chat.sent.raw).messages[1].content).toEqual([search("srvtoolu_1"), found]);

  const message = "messages.1.content.1: Invalid `encrypted_content` in `search_result` block";
  chat.server.enqueue({ fault: { type: "status", status: 400, message } }, "Done.");
  await chat.say("Weeks later").ask();
  expect(chat.sent.raw).not.toContain("srvtoolu_1");
});

test("debug/echo says back what it was told, without a request", async () => {
  const chat = await rig("chat", { provider: "debug", model: "echo" });
  const reply = await chat.say("Polly").ask();

  expect([textOf(reply.blocks), chat.shown, reply.usage.cost_usd]).toEqual(["Polly", "Polly", 0]);
  expect(chat.server.requests).toEqual([]);
});
