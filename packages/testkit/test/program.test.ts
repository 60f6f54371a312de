import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { createScratch, waitFor } from "../src/index.ts";
import { serve } from "./clients.ts";

test("the sample project is a clean repository whose test fails until sum adds", async () => {
  await using scratch = createScratch();

  expect(scratch.git("status", "--short", "--branch")).toBe("## main\n");
  expect((await scratch.run("sum.test.js")).code).toBe(1);
  scratch.write("sum.js", scratch.read("sum.js").replace("a - b", "a + b"));
  expect(await scratch.run("sum.test.js")).toMatchObject({ code: 0, stdout: "1 test passed\n" });
});

test("a program gets the server's address and its input, and nothing of the caller's environment", async () => {
  vi.stubEnv("OPENAI_API_KEY", "not-to-be-inherited");
  const report = `import { text } from "node:stream/consumers";
    console.log(JSON.stringify({ type: "result", env: process.env, input: await text(process.stdin) }));`;
  await using scratch = createScratch({ git: false, files: { "report.js": report }, config: { max_turns: 3 } });
  const server = await serve();
  const { result } = await scratch.run("report.js", [], {
    server,
    wire: "responses",
    stdin: "piped",
    env: { LLM_MODEL: undefined },
  });

  expect(result).toMatchObject({
    input: "piped",
    env: { HOME: scratch.home, LLM_PROVIDER: "openai", LLM_BASE_URL: `${server.url}/v1`, LLM_API_KEY: "test-key" },
  });
  expect(result?.env).not.toHaveProperty("OPENAI_API_KEY");
  expect(result?.env).not.toHaveProperty("LLM_MODEL");
  expect(scratch.read(`${scratch.cambiumHome}/config.json`)).toBe('{"max_turns":3}');
});

test("a started program can be talked to, and does not outlive its scratch", async () => {
  const scratch = createScratch({ git: false });
  const running = scratch.start("cat");
  running.write("plain\n");
  await running.waitForOutput(/^plain/);
  expect(() => running.events).toThrow("Line 1 of the output is not a JSON object: plain");

  await scratch.remove();
  expect((await running.exited).signal).toBe("SIGKILL");
  expect(existsSync(scratch.root)).toBe(false);
  await expect(running.waitForOutput("more")).rejects.toThrow("never printed more. It printed:\nplain");
});

test("waiting gives the value, or names what never happened", async () => {
  let polls = 0;

  expect(await waitFor(() => ++polls > 2 && "ready")).toBe("ready");
  await expect(waitFor(() => false, { what: "a miracle", timeoutMs: 5 })).rejects.toThrow("waiting for a miracle");
});
