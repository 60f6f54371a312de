import { WIRES } from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import { RateLimiter } from "../src/request/rate-limit.ts";
import { rig } from "./rig.ts";

describe("the size of a request", () => {
  test.for([
    [{ max_input_tokens: 1000 }, "max_input_tokens"],
    [{ context_window: 3000, reserve_output_tokens: 2000 }, "context_window"],
  ] as const)("a prompt over %j is not sent", async ([settings, key]) => {
    const chat = await rig("chat", { settings });
    expect((await chat.provider.describe(chat.model)).maxInputTokens).toBe(1000);
    await expect(chat.say("x".repeat(4400)).ask()).rejects.toMatchObject({
      kind: "overflow",
      message: expect.stringContaining(key),
    });
    expect(chat.server.requests).toEqual([]);
  });

  test("a reserve that leaves no room is a mistake in the configuration", async () => {
    const chat = await rig("chat", { settings: { context_window: 4096, reserve_output_tokens: 4096 } });
    await expect(chat.provider.describe(chat.model)).rejects.toMatchObject({ code: "config" });
  });

  test("a budget as large as the window is clamped to what the prompt leaves", async () => {
    const models = [{ id: "scripted", context_window: 8000, max_output_tokens: 8000 }];
    const chat = await rig("anthropic", { window: 8000, settings: { models } });
    expect((await chat.ask()).maxTokens).toBeLessThan(8000);
    expect(chat.server.refusals).toEqual([]);
  });

  test.for(["anthropic", "chat"] as const)(
    "a budget that overflows an unknown window is lowered (%s)",
    async (wire) => {
      const chat = await rig(wire, { window: 8000, settings: { max_tokens: 8000 } });
      await chat.ask();
      await chat.say("Again").ask();
      expect(chat.server.refusals).toHaveLength(1);
    },
  );

  test.for(["anthropic", "chat"] as const)("an overflow teaches the real window (%s)", async (wire) => {
    const chat = await rig(wire, { window: 2000 });
    await expect(chat.say("x".repeat(12_000)).ask()).rejects.toMatchObject({ kind: "overflow" });
    expect((await chat.provider.describe(chat.model)).window).toBe(2000);
    expect(chat.attempts).toHaveLength(1);
  });
});

describe("Ollama", () => {
  test("is asked once for the model's window, and given all of it", async () => {
    const chat = await rig("ollama", { window: 32_768 });
    await chat.say("word ".repeat(12_000)).ask();

    expect(chat.sent).toMatchObject({ truncated: false, body: { options: { num_ctx: 32_768 } } });
    expect((await chat.provider.describe(chat.model)).window).toBe(32_768);
    expect([chat.server.lookups.length, chat.notices]).toEqual([1, []]);
  });

  test("is given context_window when that is set, and nothing that it would have to cut", async () => {
    const chat = await rig("ollama", { settings: { context_window: 8192 } });
    await chat.ask();
    expect(chat.sent.body.options).toEqual({ num_ctx: 8192 });
    await expect(chat.say("word ".repeat(12_000)).ask()).rejects.toMatchObject({ kind: "overflow" });
  });

  test("is reported when it reads far less than it was sent", async () => {
    const chat = await rig("ollama", { script: [{ text: "Eh?", usage: { input: 2050 } }] });
    await chat.say("word ".repeat(12_000)).ask();
    expect(chat.notices).toEqual([expect.stringMatching(/only 2050 tokens.*truncated/)]);
  });
});

describe("money", () => {
  const usage = { input: 200_000, cacheRead: 100_000, cacheWrite: 40_000, output: 10_000 };

  test.for([
    ["anthropic", "claude-opus-5-5", {}, 0.06 * 4 + 0.1 * 0.2 + 0.04 * 5 + 0.01 * 20],
    ["anthropic", "claude-opus-5-5", { cache_ttl: "1h" }, 0.06 * 4 + 0.1 * 0.2 + 0.04 * 8 + 0.01 * 20],
    ["anthropic", "claude-haiku-5-5", {}, 0.06 * 0.5 + 0.1 * 0.05 + 0.04 * 0.625 + 0.01 * 2.5],
    ["responses", "gpt-6.1-sol", {}, 0.06 * 2 + 0.1 * 0.1 + 0.04 * 2.5 + 0.01 * 10],
  ] as const)("cache reads and writes are priced apart: %s %s %j", async ([wire, model, settings, cost]) => {
    const chat = await rig(wire, { model, settings, script: [{ text: "Hi", usage }] });
    expect((await chat.ask()).usage.cost_usd).toBeCloseTo(cost, 9);
  });

  test.for(WIRES.filter((wire) => wire !== "ollama"))(
    "a model that the table lacks has no price or window (%s)",
    async (wire) => {
      const chat = await rig(wire);
      expect((await chat.ask()).usage.cost_usd).toBeNull();
      expect(await chat.provider.describe(chat.model)).toMatchObject({ window: null, maxInputTokens: null });
      expect(chat.server.lookups).toEqual([]);
    },
  );

  test("a configured price applies, also to reasoning that is counted only in the total", async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1500 };
    const chat = await rig("chat", {
      settings: { models: [{ id: "openai_compatible/scripted", price: { input: 1, output: 10 } }] },
      script: [{ raw: [{ choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }], usage }] }],
    });
    expect((await chat.ask()).usage.cost_usd).toBeCloseTo(0.006, 9);
  });
});

describe("rate limits", () => {
  test("a request waits until the oldest one that it needs gone has left the period", () => {
    const limiter = new RateLimiter({ requests_per_minute: 2, tokens_per_hour: 1000 });
    expect(limiter.take(400, 0)).toEqual({ at: 0, tokens: 400 });
    expect(limiter.take(400, 10_000)).toMatchObject({ at: 10_000 });
    expect(limiter.take(1, 20_000)).toBe(40_000);
    expect(limiter.take(400, 60_000)).toBe(3_540_000);
  });

  test("a request larger than the limit goes alone instead of never", () => {
    const limiter = new RateLimiter({ tokens_per_minute: 100 });
    expect(limiter.take(500, 0)).toMatchObject({ at: 0 });
    expect(limiter.take(500, 1000)).toBe(59_000);
  });

  test("the wait is shown and can be interrupted", async () => {
    const chat = await rig("chat", { settings: { rate_limits: { "OpenAI-Compatible": { requests_per_minute: 1 } } } });
    await chat.ask();
    const waiting = chat.say("Again").ask();
    await expect.poll(() => chat.notices).toEqual([expect.stringContaining("rate_limits.openai_compatible")]);
    chat.controller.abort(new Error("stop"));

    await expect(waiting).rejects.toThrow("stop");
    expect(chat.server.requests).toHaveLength(1);
  });
});
