import { beforeAll, expect, inject, test } from "vitest";
import { ask, expectAnswer, projectWithPassword, tokensOf } from "./conversation.ts";
import { MODEL, type RealServer, startOllama } from "./servers.ts";
import { PASSWORD } from "./tiny-model.ts";
import { ONE_TOKEN } from "./vocabulary.ts";

const LONG_PROMPT = `The password is ${PASSWORD}.${ONE_TOKEN.repeat(9000)}`;
let server: RealServer;

beforeAll(async () => {
  server = await startOllama(inject("ollama"));
  return server.stop;
});

test("left to its defaults, Ollama drops the start of a 9,000-token prompt", async () => {
  const body = JSON.stringify({ model: MODEL, stream: false, messages: [{ role: "user", content: LONG_PROMPT }] });
  const reply = await (await fetch(`${server.url}/api/chat`, { method: "POST", body })).json();

  expect(reply).toMatchObject({ prompt_eval_count: 4096, message: { content: expect.not.stringContaining(PASSWORD) } });
});

test("the model calls a tool and answers from its result", async () => {
  await using scratch = projectWithPassword();

  expectAnswer(await ask(scratch, "What is the password?", { server, wire: "ollama" }), 1);
});

test("a 9,000-token prompt arrives whole", async () => {
  await using scratch = projectWithPassword();
  const run = await ask(scratch, LONG_PROMPT, { server, wire: "ollama" });

  expectAnswer(run, 0);
  expect(tokensOf(run, "input_tokens")).toBeGreaterThan(9000);
});

test("a conversation that Ollama refuses as too long is summarised, and goes on", async () => {
  // A digit is a whole token, four times the estimate, so only the server can tell that the window is full.
  await using scratch = projectWithPassword({ context_window: 4096, tools: ["recall"] });
  await ask(scratch, `The password is ${PASSWORD}. ${"7".repeat(2000)}`, { server, wire: "ollama" });
  const run = await ask(scratch, `Say it again. ${"7".repeat(2000)}`, { server, wire: "ollama" });

  expectAnswer(run, 0);
  expect(run.events).toContainEqual(expect.objectContaining({ type: "context_edit", reason: "summary" }));
  expect(run.stderr).toBe("");
});
