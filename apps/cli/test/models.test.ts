import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import {
  createScratch,
  type FinishedProgram,
  type ModelServer,
  type ModelServerOptions,
  parseJsonLines,
  type Reply,
  type Scratch,
  startModelServer,
  type Wire,
} from "@cambium/testkit";
import { describe, expect, onTestFinished, test } from "vitest";

const CAMBIUM = join(import.meta.dirname, "../bin/cambium.js");
const JSON_OUTPUT = ["--output", "json"];
const reading = (path: string): Reply => ({ calls: [{ name: "read_file", arguments: { path } }] });
const failing = (status: number, code?: string): Reply => ({ fault: { type: "status", status, code } });

interface Setup {
  server: ModelServer;
  scratch: Scratch;
  /** Runs a prompt or a command in the one session that a test has. */
  prompt(text: string, ...flags: string[]): Promise<FinishedProgram>;
}

async function setUp(wire: Wire, options: ModelServerOptions, config: JsonObject = {}): Promise<Setup> {
  const server = await startModelServer(options);
  const files = { "diary/monday.txt": "my secret\n" };
  const scratch = createScratch({ git: false, files, config: { retry_delay_ms: 0, ...config } });
  onTestFinished(() => Promise.all([server.close(), scratch.remove()]).then(() => {}));
  const env = { OPENAI_BASE_URL: server.baseUrl("responses"), OLLAMA_BASE_URL: server.baseUrl("ollama") };
  const prompt: Setup["prompt"] = (text, ...flags) =>
    scratch.run(CAMBIUM, ["--session", "s", ...flags, "-p", text], { server, wire, env });
  return { server, scratch, prompt };
}

describe("recovery", () => {
  test("a broken stream is retried in plain view, with no doubled text and no tool run twice", async () => {
    const calls = [{ name: "write_file", arguments: { path: "log.txt", content: "once\n", append: true } }];
    const script = [{ text: "Half", calls, fault: { type: "eof" } } as const, { calls }, failing(529), "Written."];
    const { scratch, prompt } = await setUp("anthropic", { script });
    const { code, stdout, stderr } = await prompt("Write it", "--approval-mode", "allow");

    expect([code, stdout, scratch.read("log.txt")]).toEqual([0, "Written.\n", "once\n"]);
    expect(stderr).toMatch(/529/);
  });

  test("silence ends the run with one line that names the setting", async () => {
    const script = (): Reply => ({ fault: { type: "hang" } });
    const { prompt } = await setUp("chat", { script }, { timeout_ms: 50, max_retries: 0 });
    const { code, stderr } = await prompt("Hi");

    expect(code).toBe(1);
    expect(stderr).toMatch(/timeout.*timeout_ms/);
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  test("an interrupt ends the wait for a retry", async () => {
    const fault = { type: "status", status: 429, headers: { "retry-after": "100" } } as const;
    const { server, scratch } = await setUp("responses", { script: [{ fault }] });
    const running = scratch.start(CAMBIUM, [...JSON_OUTPUT, "-p", "Hi"], { server, wire: "responses", stdin: "" });
    await running.waitForOutput(/"waitMs":100000/);
    running.kill("SIGINT");
    expect((await running.exited).code).toBe(130);
  });

  test("a model that is out of quota gives way to the next, also one of a provider that the user defined", async () => {
    const script = [failing(429, "insufficient_quota"), reading("sum.js"), "Done."];
    const { server, scratch, prompt } = await setUp("anthropic", { script }, { fallback: ["acme/spare"] });
    const providers = [{ name: "acme", base_url: server.baseUrl("chat") }];
    writeFileSync(join(scratch.cambiumHome, "providers.json"), JSON.stringify({ providers }));
    const { code, stderr } = await prompt("Hi");

    expect([code, stderr]).toEqual([0, expect.stringContaining("Using acme/spare")]);
    expect(server.requests.map(({ wire, model }) => `${wire} ${model}`)).toEqual([
      "anthropic scripted",
      "chat spare",
      "chat spare",
    ]);
    expect(server.requests[1]?.headers).not.toHaveProperty("authorization");
  });

  test("a reply that is cut off is asked for again with more, and the budget that worked is kept", async () => {
    const cut: Reply = {
      calls: [{ name: "write_file", arguments: '{"path":"sum.js","content":"hal' }],
      stop: "length",
    };
    const { server, scratch, prompt } = await setUp("anthropic", { script: [cut, cut, "Whole.", "Next."] });
    const before = scratch.read("sum.js");
    await prompt("Rewrite it", "--approval-mode", "allow");
    await prompt("More");

    expect(server.requests.map(({ maxTokens }) => maxTokens)).toEqual([8192, 16_384, 32_768, 32_768]);
    expect(scratch.read("sum.js")).toBe(before);
    expect((await prompt("/max-tokens")).stdout).toMatch(/32768 tokens \(learned/);
    expect((await prompt("/max-tokens default")).stdout).toMatch(/8192 tokens/);
  });

  test("an explicit budget is also the ceiling: the text so far is kept and the run says how to go on", async () => {
    const { server, prompt } = await setUp(
      "chat",
      { script: [{ text: "So far", stop: "length" }] },
      { max_tokens: 50 },
    );
    const { code, result } = await prompt("Hi", ...JSON_OUTPUT);

    expect([code, server.requests.length]).toEqual([3, 1]);
    expect(result).toMatchObject({
      status: "incomplete",
      text: "So far",
      reason: expect.stringContaining("/max-tokens"),
    });
  });

  test("reasoning that the provider no longer accepts is dropped, once", async () => {
    const script = [{ ...reading("sum.js"), thinking: "Hmm." }, failing(400, "invalid_encrypted_content"), "Done."];
    const { server, prompt } = await setUp("responses", { script });

    expect((await prompt("Hi")).code).toBe(0);
    expect(server.requests.map(({ raw }) => raw.includes('"type":"reasoning"'))).toEqual([false, true, false]);
  });
});

describe("switching", () => {
  test("the conversation survives a change of provider, with the effort and budget chosen for it", async () => {
    const script = [{ ...reading("sum.js"), thinking: "Hmm." }, "First.", "Second."];
    const { server, prompt } = await setUp("anthropic", { script });
    await prompt("Read it");
    expect((await prompt("/provider openai")).stdout).toBe("Now using openai/gpt-6.1-sol.\n");
    await prompt("/effort high");
    await prompt("/max-tokens 2,000");

    expect((await prompt("And now?")).stdout).toBe("Second.\n");
    expect(server.requests.at(-1)).toMatchObject({
      wire: "responses",
      maxTokens: 2000,
      body: { reasoning: { effort: "high" } },
      results: [{ name: "read_file" }],
    });
    expect(server.refusals).toEqual([]);
  });

  test("signed thinking is kept on a later date, and dropped without a refusal when a tool is added", async () => {
    const script = [{ ...reading("sum.js"), thinking: "Hmm." }, "First.", "Second.", "Third."];
    const { server, scratch, prompt } = await setUp("anthropic", { script });
    await prompt("Read it", "--tools", "core");
    const env = { NODE_OPTIONS: "--import=data:text/javascript,Date.now=(now=>()=>now()+1e9)(Date.now)" };
    await scratch.run(CAMBIUM, ["--session", "s", "--tools", "core", "-p", "Later"], { server, env });
    await prompt("With more tools");

    expect(server.requests.map(({ raw }) => raw.includes('"signature"'))).toEqual([false, true, true, false]);
    expect(server.requests[2]).toMatchObject({ extendsPrevious: true, raw: expect.stringContaining("date is now") });
    expect(server.refusals).toEqual([]);
  });

  test("a provider that the user defined is offered, priced and limited under any spelling of its name", async () => {
    const models = [{ id: "Acme-AI/large", context_window: 64_000, price: { input: 1, output: 2 } }];
    const rate_limits = { "acme-ai": { requests_per_minute: 9 }, antropic: { requests_per_minute: 9 } };
    const { server, scratch, prompt } = await setUp("chat", { script: ["Hi."] }, { models, rate_limits });
    const providers = [{ name: "Acme-AI", base_url: server.baseUrl("chat") }];
    writeFileSync(join(scratch.cambiumHome, "providers.json"), JSON.stringify({ providers }));
    const { code, stderr } = await prompt("Hi", "--model", "acme-ai/large", "--max-cost", "1");

    expect([code, stderr.match(/rate_limits\.\S+/g)]).toEqual([0, ["rate_limits.antropic"]]);
    expect((await prompt("/provider")).stdout).toMatch(/debug, acme_ai\./);
  });

  test("a number picks from the list last shown, and a model that cannot be reached changes nothing", async () => {
    const { server, prompt } = await setUp("chat", { script: ["Hi."], models: ["scripted", "other"] });
    expect((await prompt("/model")).stdout).toMatch(/2 {2}openai_compatible\/other +1,000,000/);
    await prompt("/model 2");
    expect(await prompt("/model claude-opus-5-5 anthropic")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("ANTHROPIC_API_KEY"),
    });

    await prompt("Hi");
    expect(server.requests.map(({ model }) => model)).toEqual(["other"]);
  });

  test("cambium models shows windows and prices, also before a model is chosen", async () => {
    const { server, scratch } = await setUp(
      "ollama",
      { models: ["tiny"], window: 8192 },
      { models: ["anthropic/claude-opus-5-5"] },
    );
    const args = ["models", "--provider", "ollama", "--base-url", server.url];

    expect((await scratch.run(CAMBIUM, args)).stdout).toMatch(
      /claude-opus-5-5 +1,000,000 +4 \/ 20 +configured\n2 +ollama\/tiny +8,192/,
    );
    const rows = parseJsonLines((await scratch.run(CAMBIUM, [...args, ...JSON_OUTPUT])).stdout);
    expect(rows[1]).toMatchObject({ provider: "ollama", model: "tiny", window: 8192 });
  });
});

describe("a personal path", () => {
  const config = {
    personal_paths: ["diary"],
    model_map: { cloud: "scripted", local: "home" },
    fallback: ["openai/spare"],
  };
  const leaks = ({ requests }: ModelServer): unknown[] =>
    requests.filter(({ wire, raw }) => wire !== "ollama" && raw.includes("my secret"));

  test("moves the session to the local model before its text is sent, and nothing moves it back", async () => {
    const script = [reading("diary/monday.txt"), "Read.", failing(402)];
    const { server, prompt } = await setUp("anthropic", { script }, config);
    expect(await prompt("Read my diary")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("stays on ollama/home"),
    });
    expect(await prompt("/provider openai")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("personal path"),
    });
    expect((await prompt("Again", "--provider", "openai")).code).toBe(1);

    expect(server.requests.map(({ model }) => model)).toEqual(["scripted", "home", "home"]);
    expect(leaks(server)).toEqual([]);
  });

  test("stops the turn when none of the local models is installed", async () => {
    const candidates = { ...config, model_map: { cloud: "scripted" }, local_models: ["absent"] };
    const { server, prompt } = await setUp("anthropic", { script: [reading("diary/monday.txt")] }, candidates);

    expect((await prompt("Read my diary")).stderr).toMatch(/none of local_models is installed/);
    expect(server.requests).toHaveLength(1);
  });
});

describe("money", () => {
  const usage = { input: 100_000, cacheRead: 50_000, cacheWrite: 0, output: 1000 };
  const script = (): Reply => ({ ...reading("sum.js"), usage });

  test("--max-cost stops before the next request, and /cost shows where it went", async () => {
    const { server, prompt } = await setUp("anthropic", { script });
    const { code, result } = await prompt("Go", "--model", "claude-opus-5-5", "--max-cost", "0.4", ...JSON_OUTPUT);

    expect([code, server.requests.length]).toEqual([3, 2]);
    expect(result).toMatchObject({ usage: { input_tokens: 200_000, cost_usd: expect.closeTo(0.46) } });
    expect((await prompt("/cost")).stdout).toMatch(
      /Last request: \$0.2300.*\nLast turn: \$0.4600.*\nSession: \$0.4600.*100,000 read/,
    );
  });

  test("a model without a price is refused under --max-cost, and can be capped in tokens", async () => {
    const { server, prompt } = await setUp("chat", { script });
    expect((await prompt("Go", "--max-cost", "1")).code).toBe(2);
    const { code, result } = await prompt("Go", "--max-total-tokens", "150000", ...JSON_OUTPUT);

    expect([code, server.requests.length]).toEqual([3, 2]);
    expect(result).toMatchObject({ usage: { cost_usd: null } });
  });
});
