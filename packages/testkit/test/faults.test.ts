import { describe, expect, test } from "vitest";
import { type Fault, type ModelServer, WIRES, waitFor } from "../src/index.ts";
import { anthropicClient, CONVERSATIONS, openaiClient, post, serve } from "./clients.ts";

const GO = [{ role: "user" as const, content: "Go" }];
const failing = (fault: Fault): Promise<ModelServer> => serve({ script: [{ text: "abcd", fault }] });

async function listen(server: ModelServer, pieces: string[]): Promise<void> {
  const stream = await openaiClient(server).chat.completions.create({ model: "m", messages: GO, stream: true });
  for await (const { choices } of stream) pieces.push(choices[0]?.finish_reason ?? choices[0]?.delta.content ?? "");
}

describe.each(WIRES)("on the %s wire", (wire) => {
  test("a status fault is an error that does not count as a refusal", async () => {
    const server = await failing({ type: "status", status: 429, message: "Slow down" });

    await expect(CONVERSATIONS[wire](server)("Go")).rejects.toMatchObject({
      status: 429,
      message: expect.stringContaining("Slow down"),
    });
    expect(server.refusals).toEqual([]);
  });

  test("an error can arrive inside a 200 stream", async () => {
    await expect(CONVERSATIONS[wire](await failing({ type: "stream_error" }))("Go")).rejects.toThrow("Overloaded");
  });

  test("a reset breaks the stream", async () => {
    await expect(CONVERSATIONS[wire](await failing({ type: "reset" }))("Go")).rejects.toThrow(
      /terminated|Connection error/,
    );
  });
});

test("a client obeys the headers of a status fault", async () => {
  const fault: Fault = { type: "status", status: 400, headers: { "x-should-retry": "true", "retry-after-ms": "1" } };
  const server = await serve({ script: [{ fault }, "Second try."] });
  const reply = await openaiClient(server).responses.create({ model: "m", input: "Go" }, { maxRetries: 1 });

  expect(reply.output_text).toBe("Second try.");
});

test("a clean end of the body comes after the given number of fragments", async () => {
  const pieces: string[] = [];
  await listen(await failing({ type: "eof", after: 2 }), pieces);

  expect(pieces).toEqual(["", "a", "b"]);
});

test("silence holds the rest of the body until it is released", async () => {
  const server = await failing({ type: "silence", after: 1 });
  const pieces: string[] = [];
  const done = listen(server, pieces);
  await waitFor(() => pieces.includes("a"));
  await openaiClient(server).models.list();
  expect(pieces).toEqual(["", "a"]);

  server.release();
  await done;
  expect(pieces.join("")).toBe("abcdstop");
});

test("a hanging request is answered once it is released", async () => {
  const server = await failing({ type: "hang" });
  const reply = CONVERSATIONS.anthropic(server)("Go");
  await server.waitForRequest();
  server.release();

  expect((await reply).text).toBe("abcd");
});

test("delayed headers come no sooner than the delay", async () => {
  const server = await failing({ type: "delay", ms: 50 });
  const started = performance.now();
  await post(server, "/v1/responses", { input: "Go", stream: true });

  expect(performance.now() - started).toBeGreaterThan(45);
});

test("a client that hangs up is recorded, and one that is cut off is not", async () => {
  const server = await serve({ script: [{ text: "abcd", fault: { type: "reset" } }, { fault: { type: "hang" } }] });
  await expect(listen(server, [])).rejects.toThrow("terminated");
  const controller = new AbortController();
  const reply = post(server, "/v1/responses", { input: "Go" }, controller.signal);
  const request = await server.waitForRequest(2);
  controller.abort();

  await expect(reply).rejects.toThrow("aborted");
  await waitFor(() => request.aborted);
  expect(server.requests[0]?.aborted).toBe(false);
});

test("a recording is replayed as it stands, and its signature is accepted back", async () => {
  const raw = [
    '{"type":"message_start","message":{"role":"assistant","content":[],"usage":{"input_tokens":3}}   }',
    { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "Hm.", signature: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "signature_delta", signature: "Recorded==" } },
    { type: "content_block_stop", index: 0 },
    { type: "message_stop" },
  ];
  const server = await serve({ script: [{ raw }, "Fine."] });
  const say = CONVERSATIONS.anthropic(server);

  expect((await say("Go")).inputTokens).toBe(3);
  expect((await say("On")).text).toBe("Fine.");
  expect(server.requests[1]?.raw).toContain("Recorded==");
});

test("a doubled /v1 is a 404, as on the real service", async () => {
  const client = anthropicClient(await serve());
  const misled = client.withOptions({ baseURL: `${client.baseURL}/v1` });

  await expect(misled.messages.create({ model: "m", max_tokens: 9, messages: GO })).rejects.toMatchObject({
    status: 404,
  });
});
