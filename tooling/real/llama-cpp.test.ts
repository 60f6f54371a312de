import { beforeAll, describe, expect, inject, test } from "vitest";
import { ask, expectAnswer, projectWithPassword, tokensOf } from "./conversation.ts";
import { type RealServer, startLlamaCpp } from "./servers.ts";
import { ONE_TOKEN } from "./vocabulary.ts";

const WINDOW = 16_384;
let server: RealServer;

beforeAll(async () => {
  server = await startLlamaCpp(inject("llama-server"), WINDOW);
  return server.stop;
});

describe.each(["anthropic", "responses", "chat"] as const)("llama.cpp on the %s wire", (wire) => {
  test("the model calls a tool and answers from its result", async () => {
    await using scratch = projectWithPassword();
    const run = await ask(scratch, "What is the password?", { server, wire });

    expectAnswer(run, 1);
    expect(tokensOf(run, "input_tokens")).toBeGreaterThan(0);
    expect(tokensOf(run, "output_tokens")).toBeGreaterThan(0);
  });

  test("a resumed session shows the model the earlier result, from the server's cache", async () => {
    await using scratch = projectWithPassword();
    await ask(scratch, "What is the password?", { server, wire });
    const run = await ask(scratch, "Say it again.", { server, wire });

    expectAnswer(run, 0);
    expect(tokensOf(run, "cache_read_tokens")).toBeGreaterThan(0.9 * Number(tokensOf(run, "input_tokens")));
  });

  test("the server's refusal of an overlong prompt is recognised as overflow", async () => {
    // The overstated window lets the prompt reach the server, whose refusal is the subject here.
    await using scratch = projectWithPassword({ context_window: 1_000_000 });
    const run = await ask(scratch, "Read this.", { server, wire, stdin: ONE_TOKEN.repeat(WINDOW + 1) });

    expect(run.result, run.stderr).toMatchObject({ status: "failed", error: { kind: "overflow" } });
    expect(run.stderr).toContain("exceeds the available context size");
    expect(run.code).toBe(1);
  });
});
