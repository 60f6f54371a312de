import { once } from "node:events";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { WIRES } from "../src/index.ts";
import { anthropicClient, CONVERSATIONS, openaiClient, post, SCHEMA, serve } from "./clients.ts";

const HELLO = [{ role: "user" as const, content: "Hello" }];

describe.each(WIRES)("on the %s wire", (wire) => {
  test("a tool loop streams in fragments and reads the same as on every other wire", async () => {
    const calls = [
      { name: "read", arguments: { path: "é😀.txt" } },
      { name: "read", arguments: {} },
    ];
    const server = await serve({ script: [{ thinking: "Hm.", text: "Let me look 😀", calls }, "Done."] });
    const say = CONVERSATIONS[wire](server);

    expect(await say("Go")).toMatchObject({ text: "Let me look 😀", fragments: 4, calls });
    expect(await say(["one", "two"])).toMatchObject({ text: "Done.", inputTokens: server.requests[1]?.usage.input });
    expect(server.requests[1]).toMatchObject({
      wire,
      system: "Be brief.",
      tools: [{ name: "read", description: "Reads.", parameters: SCHEMA }],
      messages: [
        { role: "user", text: "Go" },
        { role: "assistant", text: "Let me look 😀", calls },
        { role: "tool", text: "one" },
        { role: "tool", text: "two" },
      ],
      results: [
        { name: "read", text: "one" },
        { name: "read", text: "two" },
      ],
      lastText: "one\ntwo",
      extendsPrevious: true,
    });
  });

  test("the stop reason and usage can be scripted", async () => {
    const server = await serve({ script: [{ text: "Cut o", stop: "length", usage: { input: 777 } }] });
    const stop = { anthropic: "max_tokens", responses: "incomplete", chat: "length", ollama: "length" }[wire];

    expect(await CONVERSATIONS[wire](server)("Go")).toMatchObject({ stop, inputTokens: 777 });
  });

  test("running out of script is an error that no client retries", async () => {
    const server = await serve();

    await expect(CONVERSATIONS[wire](server)("Anyone?")).rejects.toMatchObject({ status: 400 });
    expect(server.refusals).toEqual(['The test script has no reply for request 1, which ends with "Anyone?".']);
  });

  test("a request that departs from the last one says where", async () => {
    const server = await serve({ script: () => "Yes." });
    await CONVERSATIONS[wire](server)("First");
    await CONVERSATIONS[wire](server)("Second");

    expect(server.requests[1]).toMatchObject({
      extendsPrevious: false,
      divergence: expect.stringMatching(/was .*First.* is now .*Second/),
    });
  });

  test("a lone surrogate is refused, and takes no step from the script", async () => {
    const server = await serve({ script: ["Unused."] });

    await expect(CONVERSATIONS[wire](server)("😀".slice(0, 1))).rejects.toThrow("surrogate");
    expect(server.remaining).toBe(1);
    expect((await CONVERSATIONS[wire](server)("The text \\ud83d is fine.")).text).toBe("Unused.");
  });
});

test("a function answers from the request, and its failure is reported", async () => {
  const server = await serve({ script: [({ lastText }) => lastText.toUpperCase()] });
  server.enqueue(() => Promise.reject(new Error("Oops")));
  const say = CONVERSATIONS.chat(server);

  expect((await say("quiet")).text).toBe("QUIET");
  await expect(say("again")).rejects.toThrow("The test script threw: Oops");
});

test("requests without streaming get whole replies", async () => {
  const server = await serve({ script: () => "Whole." });
  const openai = openaiClient(server);

  const message = await anthropicClient(server).messages.create({ model: "m", max_tokens: 9, messages: HELLO });
  expect(message.content).toEqual([{ type: "text", text: "Whole." }]);
  expect((await openai.responses.create({ model: "m", input: "Hello" })).output_text).toBe("Whole.");
  expect((await openai.chat.completions.create({ model: "m", messages: HELLO })).choices[0]?.message.content).toBe(
    "Whole.",
  );
});

test("arguments given as a string are sent as they stand", async () => {
  const server = await serve({ script: [{ calls: [{ name: "write", arguments: '{"text":"cut o' }], stop: "length" }] });
  const { output } = await openaiClient(server).responses.create({ model: "m", input: "Go" });

  expect(output).toMatchObject([{ arguments: '{"text":"cut o', status: "incomplete" }]);
});

test("a required key and a list of models are enforced and listed", async () => {
  const server = await serve({ apiKey: "test-key", models: ["a", "b"], window: 5000 });

  await expect(openaiClient(server, "wrong").models.list()).rejects.toMatchObject({ code: "invalid_api_key" });
  await expect(
    anthropicClient(server, "wrong").messages.create({ model: "a", max_tokens: 9, messages: HELLO }),
  ).rejects.toMatchObject({ status: 401, type: "authentication_error" });
  await expect(CONVERSATIONS.chat(server)("Go")).rejects.toMatchObject({ status: 404, code: "model_not_found" });
  expect((await openaiClient(server).models.list()).data).toMatchObject([{ id: "a" }, { id: "b" }]);
  expect(await anthropicClient(server).models.retrieve("b")).toMatchObject({ id: "b", max_input_tokens: 5000 });
});

test("Ollama reports its window, and silently truncates to num_ctx", async () => {
  const server = await serve({ script: () => "Yes.", window: 32_768 });
  const messages = [{ role: "user", content: "word".repeat(9000) }];
  const chat = async (options: object): Promise<unknown> =>
    (await post(server, "/api/chat", { messages, options, stream: false })).json();

  expect(await (await post(server, "/api/show", {})).json()).toMatchObject({
    model_info: { "llama.context_length": 32_768 },
  });
  expect(await (await fetch(`${server.url}/api/tags`)).json()).toMatchObject({ models: [{ name: "scripted" }] });
  expect(await chat({})).toMatchObject({ prompt_eval_count: 4096 });
  expect(await chat({ num_ctx: 16_384 })).toMatchObject({ prompt_eval_count: 9004 });
  expect(server.requests.map(({ truncated }) => truncated)).toEqual([true, false]);
});

test("Ollama refuses a result without a call, and arguments as a string", async () => {
  const server = await serve();
  const call = { role: "assistant", tool_calls: [{ function: { name: "read", arguments: "{}" } }] };
  await post(server, "/api/chat", { messages: [...HELLO, { role: "tool", content: "x" }] });
  await post(server, "/api/chat", { messages: [...HELLO, call, { role: "tool", content: "x" }] });

  expect(server.refusals).toEqual([expect.stringContaining("do not pair up"), expect.stringContaining("arguments")]);
});

test("it can listen on a Unix socket", async () => {
  const socketPath = join(tmpdir(), "model.sock");
  await serve({ socketPath, script: ["Over the socket."] });
  const outgoing = request({ socketPath, method: "POST", path: "/v1/chat/completions" });
  const [response] = await once(outgoing.end(JSON.stringify({ model: "m", messages: HELLO })), "response");

  expect(await json(response)).toMatchObject({ choices: [{ message: { content: "Over the socket." } }] });
});
