import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ALLOW, PROGRAM, stage } from "./start.ts";
import { inTerminal, KEYS, terminalStage } from "./terminal-stage.ts";

test("a Markdown command takes arguments and piped input, and its turn's result ends the output", async () => {
  const { run, server } = await stage(["Explained."], {
    files: { ".cambium/commands/explain.md": "Explain for a $1:" },
  });
  const { code, events } = await run(["-p", "/explain child", "--output", "json"], { stdin: "a\n  b\n" });
  expect(code).toBe(0);
  expect(server.requests[0].lastText).toContain("Explain for a child:\n\na\n  b");
  expect(events.map(({ type, text }) => [type, text])).toEqual([
    ["message", "Explained."],
    ["result", "Explained."],
  ]);
});

test("/clear gives the key a fresh conversation and says how the old one is kept", async () => {
  const { run, server } = await stage(["one", "two", "three"]);
  await run(["--session", "k", "-p", "first question"]);
  const { result } = await run(["--session", "k", "-p", "/reset", "--output", "json"]);
  await run(["--session", "k", "-p", "second"]);
  await run(["--session", result.data.previous, "-p", "third"]);
  expect(server.requests.map(({ text }) => text.includes("first question"))).toEqual([true, false, true]);
});

const statuses = ({ events }) => Object.fromEntries(events.map(({ name, status }) => [name, status]));

test("doctor passes a working set-up without spending a request", async () => {
  const { run, server } = await stage([], { config: { context_window: 100_000 } });
  const finished = await run(["doctor", "--output", "json"]);
  expect(statuses(finished)).toMatchObject({
    config: "ok",
    provider: "ok",
    key: "ok",
    context: "ok",
    git: "ok",
    data: "ok",
  });
  expect([finished.code, server.requests.length]).toEqual([0, 0]);
});

test("doctor gives a fix for each thing that is missing", async () => {
  const { run, scratch } = await stage();
  const env = { PATH: scratch.home, CAMBIUM_HOME: scratch.path("sum.js") };
  const finished = await run(["doctor", "--output", "json"], { server: undefined, env });
  expect(statuses(finished)).toMatchObject({ provider: "fail", git: "warn", sandbox: "warn", data: "fail" });
  expect(finished.events.filter(({ status, fix }) => status !== "ok" && !fix)).toEqual([]);
  expect(finished.code).toBe(1);
});

test("doctor goes on past a broken configuration, and finds a damaged journal", async () => {
  const { run, scratch } = await stage([], { config: {} });
  writeFileSync(join(scratch.cambiumHome, "config.json"), '{"model": ');
  writeFileSync(join(scratch.cambiumHome, "cambium.db"), "not a database, but long enough to be read as one");
  const { stdout, code } = await run(["doctor"]);
  expect(stdout).toMatch(/^fail +config .*config\.json, line 1[\s\S]*^ok +git[\s\S]*^fail +data/m);
  expect(code).toBe(1);
});

test("doctor tells a refused key from a working one", async () => {
  const { scratch } = await stage();
  await using server = await startModelServer({ apiKey: "the-right-key" });
  const { stdout, code } = await scratch.run(PROGRAM, ["doctor"], {
    server,
    wire: "chat",
    env: { LLM_API_KEY: "a-wrong-key" },
  });
  expect(stdout).toMatch(/^fail +provider .*\n +Fix: /m);
  expect(stdout).not.toContain("a-wrong-key");
  expect(code).toBe(1);
});

test("doctor names the rule that decides a call", async () => {
  const { run } = await stage([], { config: { permissions: { "bash(npm publish*)": "deny" } } });
  expect((await run(["doctor", "explain", "npm", "publish", "--tag", "x"])).stdout).toMatch(/^deny .*npm publish\*/);
});

inTerminal("in the terminal", () => {
  test("a message queued behind /clear never reaches the old conversation", async () => {
    const hold = { calls: [{ name: "bash", arguments: { command: "until [ -e go ]; do sleep 0.05; done" } }] };
    const { open, server, scratch } = await terminalStage([hold, "First answer.", "Second answer."]);
    scratch.write(".cambium/commands/greet.md", "Greet $1");
    const pty = await open(ALLOW);
    await pty.enter("old question");
    await server.waitForRequest(1);
    await pty.enter("/clear");
    await pty.enter("/greet there");
    await pty.sees("queued: /greet there");
    scratch.write("go", "");
    await pty.sees(/fresh conversation[\s\S]*› \/greet there/);
    expect(server.requests).toHaveLength(2);
    pty.write(KEYS.enter);
    await pty.sees("Second answer.");
    expect(server.requests[2].text).toContain("Greet there");
    expect(server.requests[2].text).not.toContain("old question");
  });
});
