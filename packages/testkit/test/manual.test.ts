import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createScratch, type ModelServer, modelEnv } from "../src/index.ts";
import { main } from "../src/manual/main.ts";
import { CONVERSATIONS, serve } from "./clients.ts";

const PROGRAM = join(import.meta.dirname, "../bin/manual-model.js");

async function command(...args: string[]): Promise<{ code: number; printed: string }> {
  using log = vi.spyOn(console, "log").mockImplementation(() => {});
  using error = vi.spyOn(console, "error").mockImplementation(() => {});
  const code = await main(args);
  return { code, printed: [...log.mock.calls, ...error.mock.calls].join("\n") };
}

test("a request past the end of the script waits for its reply", async () => {
  const server = await serve({ manual: true, script: ["Scripted."] });
  const say = CONVERSATIONS.responses(server);
  await say("First");
  const heard = say("Second");
  await server.waitForRequest(2);
  const { request, reply } = await server.next();
  reply(`You said ${request.lastText}.`);

  expect((await heard).text).toBe("You said Second.");
});

test("the program shows what is new in each request and takes one command for each step", async () => {
  await using scratch = createScratch({ git: false });
  const env = { NODE_OPTIONS: "--conditions=@cambium/source", TMPDIR: process.env.TMPDIR };
  const serving = scratch.start(PROGRAM, ["serve", "--port=0"], { env });
  await serving.waitForOutput(/port \d+\./);
  const port = /\d+/.exec(serving.stdout)?.[0];
  const step = (...args: string[]): ReturnType<typeof command> => command(...args, `--port=${port}`);
  const baseUrl = modelEnv("chat", `http://127.0.0.1:${port}`, "m").LLM_BASE_URL;
  const say = CONVERSATIONS.chat({ baseUrl: () => baseUrl } as unknown as ModelServer);

  expect((await step("env", "--wire=chat")).printed).toContain(`export LLM_BASE_URL=${baseUrl}\n`);
  expect(await step("reply", "Too early")).toMatchObject({ code: 1, printed: expect.stringContaining("no request") });
  const finished = say("Read a.txt").then(({ calls }) => say([JSON.stringify(calls[0]?.arguments)]));
  expect((await step("next")).printed).toMatch(/--- system\nBe brief.\n--- tools\nread: .*--- user\nRead a.txt$/s);

  const second = await step("reply", "--call", 'read {"path":"a.txt"}');
  expect(second.printed.split("\n").slice(1)).toEqual([
    "(1 earlier message as before)",
    "--- assistant",
    'call read {"path":"a.txt"}',
    "--- result of read",
    '{"path":"a.txt"}',
  ]);
  expect((await step("next", "--full")).printed).toContain("Be brief.");
  expect((await step("reply", "Done.", "--wait=0")).printed).toBe("No request is waiting.");
  expect((await finished).text).toBe("Done.");

  await expect(say("")).rejects.toThrow("must not be empty");
  expect((await step("next")).printed).toMatch(/^=== refused: .*must not be empty/);
  await step("stop");
  expect((await serving.exited).code).toBe(0);
  expect(await step("next")).toMatchObject({ code: 1, printed: expect.stringContaining('Start one with "serve"') });
});

test.each([
  [["reply"], "A reply needs TEXT"],
  [["reply", "--call", "read {path}"], "--call takes a name and a JSON object"],
  [["env", "--wire", "morse"], "--wire: Invalid option"],
  [["dance"], 'Unknown command "dance"'],
])("%j is bad usage", async (args, message) => {
  expect(await command(...args)).toEqual({ code: 2, printed: expect.stringContaining(message) });
});
