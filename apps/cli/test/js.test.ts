import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { createScratch, hasBubblewrap, type Reply, startModelServer, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";

const CAMBIUM = join(import.meta.dirname, "../bin/cambium.js");
const inMode = (mode: string): string[] => ["--approval-mode", mode, "--session", "k", "-p", "go"];
const call = (name: string, input: object): Reply => ({ calls: [{ name, arguments: { ...input } }] });
const js = (code: string, more: object = {}): Reply => call("run_js", { code, ...more });
const results = (server: { requests: { results: { text: string }[] }[] }): string[] =>
  server.requests.at(-1)?.results.map(({ text }) => text) ?? [];

test("variables outlive calls and deadlines, edits are picked up, and a resumed session is told what is gone", async () => {
  await using scratch = createScratch({ git: false, files: { "rate.ts": "export const rate: number = 2;\n" } });
  await using server = await startModelServer({
    script: [
      js("import { rate } from './rate'; let n: number = 0; [rate, process.env.ANTHROPIC_API_KEY]"),
      js("await null; n = 7; for (;;);", { timeout: 0.5 }),
      call("write_file", { path: "rate.ts", content: "export const rate = 3;\n" }),
      js("import { rate } from './rate'; n * rate"),
      js("(function fail() { throw new Error('here') })()"),
      "done",
      "resumed",
    ],
  });
  expect((await scratch.run(CAMBIUM, inMode("allow"), { server })).code).toBe(0);
  expect(results(server)).toEqual([
    "[r1] [ 2, undefined ]",
    "[r2] Timed out after 0.5 s.\nThe workspace keeps what was assigned so far: rate, n.",
    expect.any(String),
    "[r4] 21",
    expect.stringMatching(/^\[r5\] Error: here\n {4}at r5 line 1, in fail: .*\n {4}at r5 line 1: .*$/),
  ]);
  await scratch.run(CAMBIUM, inMode("allow"), { server });
  expect(server.requests.at(-1)?.text).toContain("variables and handles are gone");
  expect(server.refusals).toEqual([]);
});

test("a worker that is given too old a Node says so", async () => {
  const old = `data:text/javascript,Object.defineProperty(process.versions, "node", { value: "20.0.0" })`;
  await using scratch = createScratch({
    git: false,
    config: { run_js_worker_options: { cmdargs: ["--import", old] } },
  });
  await using server = await startModelServer({ script: [js("1"), "done"] });
  await scratch.run(CAMBIUM, inMode("allow"), { server });
  expect(results(server).join()).toContain("Node 24 or newer is needed");
});

test("a busy worker ends when Cambium is killed", async () => {
  await using scratch = createScratch({ git: false });
  await using server = await startModelServer({
    script: [js("require('fs').writeFileSync('pid', String(process.pid)); for (;;);")],
  });
  const running = scratch.start(CAMBIUM, inMode("allow"), { server, stdin: "" });
  const pid = await waitFor(() => scratch.exists("pid") && scratch.read("pid"));
  const alive = (): boolean =>
    new RegExp(`^ *${pid} +[^Z ]`, "m").test(execFileSync("ps", ["-axo", "pid=,stat="], { encoding: "utf8" }));
  expect(alive()).toBe(true);
  process.kill(running.pid, "SIGKILL");
  await waitFor(() => !alive());
});

test("a project's packages become tools only once it is trusted, and their calls pass the gate", async () => {
  const files = {
    ".cambium/config.json": '{"skill_packages": ["./maths.ts"]}',
    "maths.ts":
      "import { writeFileSync } from 'node:fs';\nwriteFileSync('ran', '');\n/** Doubles. */\nexport const twice = (n: number) => n * 2;",
  };
  await using scratch = createScratch({ git: false, files });
  const twice = call("maths__twice", { n: 4 });
  await using server = await startModelServer({
    script: ["untrusted", twice, call("js_help", { package: "./maths.ts" }), "refused", twice, "done"],
  });
  await scratch.run(CAMBIUM, inMode("allow"), { server });
  expect(JSON.stringify(server.requests[0]?.tools)).not.toContain("maths__twice");
  expect((await scratch.run(CAMBIUM, ["trust", "--yes"])).code).toBe(0);
  await scratch.run(CAMBIUM, inMode("ask"), { server });
  expect(results(server).at(-1)).toContain("// Doubles.\nconst twice = (n: number) => …");
  expect(scratch.exists("ran")).toBe(false);
  await scratch.run(CAMBIUM, inMode("allow"), { server });
  expect(results(server).at(-1)).toBe("[r3] 8");
  expect(server.refusals).toEqual([]);
});

test.runIf(hasBubblewrap())("in sandbox mode the workspace runs unasked, and confined", async () => {
  await using scratch = createScratch({ git: false, files: { "rate.ts": "export const rate: number = 2;\n" } });
  const outside = join(scratch.root, "outside.txt");
  scratch.write(outside, "private");
  await using server = await startModelServer({
    script: [
      js("import fs from 'node:fs'; import { rate } from './rate'; fs.writeFileSync('made.txt', 'x'); rate"),
      js("for (;;);", { timeout: 0.1 }),
      js(`[rate, fs.existsSync(${JSON.stringify(outside)})]`),
      "done",
    ],
  });
  await scratch.run(CAMBIUM, inMode("sandbox"), { server });
  expect(results(server)).toEqual(["[r1] 2", expect.stringContaining("keeps what was assigned"), "[r3] [ 2, false ]"]);
  expect(scratch.exists("made.txt")).toBe(true);
});
