import { textOf } from "@cambium/protocol";
import { type Fault, type Reply, WIRES } from "@cambium/testkit";
import { afterEach, describe, expect, test, vi } from "vitest";
import { failureOf } from "../src/failure.ts";
import { IMAGE, READ, rig } from "./rig.ts";

const status = (code: number, more: Partial<Extract<Fault, { type: "status" }>> = {}): Reply => ({
  fault: { type: "status", status: code, ...more },
});

afterEach(() => void vi.useRealTimers());

describe.for(WIRES)("on the %s wire", (wire) => {
  test("a stream that fails, breaks or just stops is asked for again without doubling its text", async () => {
    const broken = (["stream_error", "reset", "eof"] as const).map(
      (type): Reply => ({ text: "Partial", fault: { type } }),
    );
    const chat = await rig(wire, { script: [...broken, status(529), "Whole."] });

    expect([textOf((await chat.ask()).blocks), chat.shown]).toEqual(["Whole.", "Whole."]);
    expect(chat.events.flatMap((event) => (event.type === "retry" ? [event.attempt] : []))).toEqual([1, 2, 3, 4]);
    expect(chat.attempts.map(({ number, body }) => [number, body])).toEqual(
      chat.server.requests.map(({ raw }, i) => [i + 1, raw]),
    );
    expect(chat.attempts.slice(3)).toMatchObject([
      { status: 529, error: expect.any(String) },
      { status: 200, rawUsage: {} },
    ]);
  });

  test("an event that is not JSON is a failure to retry, and nothing is logged", async () => {
    const logged = vi.spyOn(console, "error");
    const chat = await rig(wire, { script: [{ raw: ['{"type":"message_start"}}'] }, "Whole."] });
    await chat.ask();
    expect([chat.shown, chat.attempts.length, logged.mock.calls]).toEqual(["Whole.", 2, []]);
  });

  test.for(["hang", "silence"] as const)("timeout_ms ends a %s", async (type) => {
    const chat = await rig(wire, {
      settings: { timeout_ms: 40, max_retries: 0 },
      script: [{ text: "So", fault: { type } }],
    });
    await expect(chat.ask()).rejects.toMatchObject({ kind: "timeout", message: expect.stringContaining("timeout_ms") });
  });

  test.for(["hang", "silence"] as const)("an interrupt ends a %s and hangs up", async (type) => {
    const chat = await rig(wire, { script: [{ text: "So", fault: { type } }] });
    const asking = chat.ask();
    await chat.server.waitForRequest();
    if (type === "silence") await expect.poll(() => chat.shown, { interval: 5 }).toBe("So");
    const reason = new Error("stop");
    chat.controller.abort(reason);

    await expect(asking).rejects.toBe(reason);
    await expect.poll(() => chat.sent.aborted, { interval: 5 }).toBe(true);
    expect(chat.attempts).toMatchObject([{ error: "interrupted" }]);
  });
});

describe("retries", () => {
  test.for([
    [status(408), 3],
    [status(409), 3],
    [status(429), 3],
    [status(503), 3],
    [status(400), 1],
    [status(401), 1],
    [status(429, { code: "insufficient_quota" }), 1],
    [status(503, { headers: { "x-should-retry": "false" } }), 1],
    [status(400, { headers: { "x-should-retry": "true" } }), 3],
    [status(429, { headers: { "retry-after": "3600" } }), 1],
  ] as const)("%j is tried %i times", async ([reply, tries]) => {
    const chat = await rig("chat", { settings: { max_retries: 2 }, script: () => reply });
    await expect(chat.ask()).rejects.toMatchObject({ code: "provider" });
    expect(chat.server.requests).toHaveLength(tries);
  });

  test("the wait doubles no further than max_retry_delay_ms", async () => {
    const settings = { retry_delay_ms: 60_000, max_retry_delay_ms: 1 };
    const chat = await rig("anthropic", { script: [status(503), status(503), "Done."], settings });
    await chat.ask();
    expect(chat.events.filter(({ type }) => type === "retry")).toMatchObject([{ waitMs: 1 }, { waitMs: 1 }]);
  });

  test("the wait is the provider's own, is shown, and can be interrupted", async () => {
    const script = [
      status(429, { headers: { "retry-after-ms": "3" } }),
      status(429, { headers: { "retry-after": "90" } }),
    ];
    const chat = await rig("anthropic", { script });
    const asking = chat.ask();
    await expect.poll(() => chat.events, { interval: 5 }).toMatchObject([{ waitMs: 3 }, { waitMs: 90_000 }]);
    chat.controller.abort(new Error("stop"));
    await expect(asking).rejects.toThrow("stop");
  });
});

test.for([
  "prompt is too long: 9 tokens > 8 maximum",
  "Your input exceeds the context window of this model",
  "context_length_exceeded",
  "The input token count (9) exceeds the maximum number of tokens allowed (8)",
  "This model's maximum context length is 8 tokens",
  "This model's maximum prompt length is 8",
  "Please reduce the length of the messages or completion",
  "request (9 tokens) exceeds the available context size",
  "tokens to keep is greater than the context length",
  "Your request exceeded model token limit: 8",
  "Prompt contains 9 tokens, too large for model with 8 maximum context length",
  "Input is too long for requested model",
])("%j is an overflow", (message) => {
  expect(failureOf({ error: { message } }, 400).kind).toBe("overflow");
});

test.for([
  [413, "", "overflow"],
  [507, "exceeded request buffer limit while retrying upstream", "overflow"],
  [429, "Request too large on tokens per min. Please reduce the length of the messages", "rate_limit"],
  [400, "The block is bound to a different conversation", "stale_thinking"],
  [400, "invalid_encrypted_content", "stale_thinking"],
  [400, "Your credit balance is too low", "quota"],
] as const)("%i %j is of the kind %s", ([code, message, kind]) => {
  expect(failureOf([{ error: { message } }], code).kind).toBe(kind);
});

describe("a 400 that names its cause is corrected once and remembered", () => {
  test.for([
    ["no_max_tokens", "scripted", "max_completion_tokens"],
    ["no_max_completion_tokens", "gpt-5-clone", "max_tokens"],
  ] as const)("%s", async ([dialect, model, field]) => {
    const chat = await rig("chat", { model, dialects: [dialect], settings: { max_tokens: 100 } });
    await chat.ask();
    await chat.say("Again").ask();
    expect([chat.server.refusals.length, chat.sent.body[field]]).toEqual([1, 100]);
  });

  test("the configuration can spare the failed request", async () => {
    const models = [{ id: "scripted", max_tokens_field: "max_completion_tokens" as const }];
    const chat = await rig("chat", { dialects: ["no_max_tokens"], settings: { max_tokens: 100, models } });
    await chat.ask();
    expect(chat.server.refusals).toEqual([]);
  });

  test.for(["moonshot", "gemini", "mistral"] as const)("a gateway that turns out to be %s", async (dialect) => {
    const chat = await rig("anthropic", { dialects: [dialect], script: [{ calls: [{ name: "read" }] }, "Done."] });
    await chat.ask();
    chat.model = { provider: "openai_compatible", model: "alias" };
    await chat.ask();
    expect(chat.server.refusals).toHaveLength(1);
  });

  test.for([
    ["Unsupported parameter: 'temperature' is not supported with this model.", '"temperature"'],
    ["Unrecognized request argument supplied: stream_options", "stream_options"],
    ["cannot specify both 'thinking' and 'reasoning_effort'", "reasoning_effort"],
    ["Could not process image", "image_url"],
    ["Invalid schema for function 'odd': 5 is not of type 'string'", '"odd"'],
    ["max_tokens: 9000 > 4096, which is the maximum allowed", "9000"],
  ] as const)("%s", async ([message, gone]) => {
    const chat = await rig("chat", {
      tools: [READ, { ...READ, name: "odd" }],
      settings: { temperature: 0, reasoning_effort: "low", max_tokens: 9000 },
      script: ({ raw }) => (raw.includes(gone) ? status(400, { message }) : "Done."),
    });
    await chat.say(IMAGE).ask();
    await chat.say("Again").ask();
    expect([chat.attempts.length, chat.notices]).toEqual([3, [expect.stringContaining("Trying again")]]);
  });

  test("requests that are refused side by side are all corrected", async () => {
    const chat = await rig("chat", { dialects: ["no_max_tokens"], settings: { max_tokens: 100 } });
    chat.say("Hi");
    await expect(Promise.all([chat.ask(), chat.ask(), chat.ask()])).resolves.toHaveLength(3);
  });

  test("signatures that Google no longer accepts are replaced", async () => {
    const refusal = status(400, { message: "Corrupted thought signature." });
    const script = [{ calls: [{ name: "read" }] }, refusal, "Done."];
    const chat = await rig("chat", { provider: "google", dialects: ["gemini"], script });
    await chat.ask();
    await chat.ask();
    expect(chat.sent.raw).toContain("skip_thought_signature_validator");
  });

  test("a refusal that outlasts its correction is reported", async () => {
    const chat = await rig("chat", {
      settings: { max_tokens: 9 },
      script: () => status(400, { message: "Unsupported: max_tokens, max_completion_tokens" }),
    });
    await expect(chat.ask()).rejects.toMatchObject({ kind: "invalid_request" });
    expect(chat.attempts).toHaveLength(2);
  });

  test("an effort level that the model lacks is reported, not dropped", async () => {
    const message = "Unsupported value: 'reasoning_effort' does not support 'max'. Supported values are: 'low'.";
    const chat = await rig("chat", { script: () => status(400, { message }) });
    await expect(chat.ask({ effort: "max" })).rejects.toThrow(/Supported values.*\/effort/);
  });
});

describe("fallback", () => {
  test("a limited model is passed over until it has cooled down", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    let limited = true;
    const chat = await rig("anthropic", {
      settings: { fallback: ["second", "openai/third"], fallback_cooldown_minutes: 5 },
      script: ({ model }) => (!limited || model === "third" ? "Done." : status(model === "second" ? 402 : 429)),
    });
    expect((await chat.ask()).model).toEqual({ provider: "openai", model: "third" });
    limited = false;
    vi.advanceTimersByTime(5 * 60_000 - 1);
    await chat.say("Again").ask();
    vi.advanceTimersByTime(1);
    await chat.say("Again").ask();

    expect(chat.server.requests.map(({ model }) => model)).toEqual([
      "scripted",
      "second",
      "third",
      "third",
      "scripted",
    ]);
    expect(chat.notices.at(-1)).toBe("Back on anthropic/scripted.");
  });

  test("other errors of the session's own model do not start it", async () => {
    const chat = await rig("chat", { settings: { fallback: ["second"] }, script: [status(400)] });
    await expect(chat.ask()).rejects.toMatchObject({ kind: "invalid_request" });
  });

  test("a broken stand-in is skipped, and when none is left the limit is what is reported", async () => {
    const chat = await rig("chat", {
      settings: { fallback: ["second", "third"] },
      script: [status(402), status(401), status(404)],
    });
    await expect(chat.ask()).rejects.toMatchObject({ kind: "quota" });
    expect(chat.notices).toHaveLength(3);
  });
});

test("a model without encrypted reasoning is asked without it", async () => {
  const message = "Encrypted content is not supported with this model.";
  const script = ({ raw }: { raw: string }): Reply | string =>
    raw.includes("encrypted_content") ? status(400, { message }) : "Done.";
  const [deployed, known] = [await rig("responses", { script }), await rig("responses", { script, model: "gpt-4o" })];
  await Promise.all([deployed.ask(), known.ask()]);

  expect([deployed.attempts.length, deployed.shown, known.attempts.length]).toEqual([2, "Done.", 1]);
});
