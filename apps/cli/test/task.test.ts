import { execFileSync } from "node:child_process";
import { SAMPLE_FIX } from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const JSON_OUTPUT = ["--output", "json"];
const WRITE = { calls: [{ name: "write_file", arguments: { path: "new.txt", content: "x" } }] };

test.each(["anthropic", "responses", "chat"])(
  "on the %s wire it fixes a failing test, and a second run extends the first's requests",
  async (wire) => {
    const steps = SAMPLE_FIX.map((call) => ({ thinking: "Next step.", text: `Using ${call.name}.`, calls: [call] }));
    const { run, server, scratch } = await stage([...steps, "Fixed.", "It subtracted."], { wire });

    const first = await run(["--session", "fix", "-p", "Fix the failing test.", ...ALLOW]);
    expect(first).toMatchObject({
      code: 0,
      stdout: "Fixed.\n",
      stderr: expect.stringContaining("Using bash.\n• bash node sum.test.js"),
    });
    expect(execFileSync(process.execPath, ["sum.test.js"], { cwd: scratch.project, encoding: "utf8" })).toBe(
      "1 test passed\n",
    );

    const second = await run(["--session", "fix", "-p", "What was wrong?", ...JSON_OUTPUT]);
    expect(server.refusals).toEqual([]);
    expect(server.requests.map((request) => request.divergence)).toEqual(Array(6).fill(undefined));
    expect(server.requests[5].results.map(({ text }) => text.slice(0, 4))).toEqual(["[r1]", "[r2]", "[r3]", "[r4]"]);
    expect(second.result).toMatchObject({ status: "done", text: "It subtracted.", session: "fix" });
    expect(second.result.usage.cache_read_tokens).toBeGreaterThan(0);
  },
);

test("the demo needs no key, says that it is scripted, and leaves nothing behind", async () => {
  const { run, scratch } = await stage();
  const { code, stdout } = await run(["demo"], { server: undefined });
  expect(code).toBe(0);
  expect(stdout).toMatch(/SCRIPTED.*FAIL: 10% off is 1990.*pass: 10% off is 1800/s);
  expect(scratch.exists(`${scratch.cambiumHome}/cambium.db`)).toBe(false);
});

describe("output", () => {
  test("JSON has a line for each message, call and result, an unknown tool's too, and ends with the result", async () => {
    const { run } = await stage([
      { text: "Reading.", calls: [SAMPLE_FIX[1], { name: "nope" }], usage: null },
      { text: "Done.", usage: null },
    ]);
    const { events } = await run(["-p", "Read.", ...JSON_OUTPUT]);
    expect(events.map(({ type }) => type)).toEqual([
      "message",
      "tool_call",
      "tool_call",
      "tool_result",
      "tool_result",
      "message",
      "result",
    ]);
    expect(events).toContainEqual({ type: "tool_call", id: "r1", name: "read_file", arguments: { path: "sum.js" } });
    expect(events).toContainEqual(expect.objectContaining({ type: "tool_result", id: "r2", ok: false }));
    expect(Object.values(events.at(-1).usage)).toEqual(Array(5).fill(null));
  });

  test("piped input is appended to a prompt that may start with a dash", async () => {
    const { run } = await stage();
    const { stdout } = await run(["--provider", "debug", "-p", "- a list"], { stdin: "\ufeffpiped\r\n" });
    expect(stdout).toBe("- a list\n\npiped\n");
  });

  test.each([
    ["config.json", '{ // mine\n "provider": "debug", }'],
    ["config.yaml", "provider: debug # mine"],
  ])("the bundle reads a commented %s", async (name, text) => {
    const { run, scratch } = await stage();
    scratch.write(`${scratch.cambiumHome}/${name}`, text);
    expect(await run(["-p", "Hi."], { server: undefined })).toMatchObject({ stdout: "Hi.\n", stderr: "" });
  });

  test("long output reaches the model as head and tail, and recall gives the middle", async () => {
    const recall = { name: "recall", arguments: { id: "r1", offset: 500, limit: 2 } };
    const { run, server } = await stage([{ calls: [bash("seq 1000")] }, { calls: [recall] }, "Done."]);
    await run(["-p", "Count.", ...ALLOW]);
    const [capped, recalled] = server.requests[2].results.map(({ text }) => text);
    expect(capped).toMatch(/^\[r1\] 1\n2\n.*\n20\n\[.*recall.*\]\n971\n.*\n1000$/s);
    expect(recalled).toMatch(/^\[r2\] 500\n501\n/);
  });

  test("escape codes from the model or a command never reach the terminal", async () => {
    const { run } = await stage([{ text: "\x07\x1b[?1049hHi", calls: [bash("printf '\\033[2Jx'; exit 1")] }, "Done."]);
    const { stderr } = await run(["-p", "Go.", ...ALLOW]);
    expect(stderr).toContain("Hi\n");
    expect([...stderr].filter((character) => character < " " && character !== "\n")).toEqual([]);
  });
});

describe("the gate with nobody to ask", () => {
  test("a call that would ask is refused, named with the flag that allows it, and counted", async () => {
    const { run, server, scratch } = await stage([WRITE, "Blocked."]);
    const { code, stderr, result } = await run(["-p", "Write.", "--approval-mode", "ask", ...JSON_OUTPUT]);
    expect([code, result.refused, scratch.exists("new.txt")]).toEqual([0, 1, false]);
    expect(stderr).toMatch(/write_file new\.txt was refused.*--approval-mode/);
    expect(server.requests[1].lastText).toContain("needs approval");
  });

  test("--dry-run shows the change and makes none", async () => {
    const { run, scratch } = await stage([WRITE, "Done."]);
    const { stderr } = await run(["-p", "Write.", "--dry-run"]);
    expect(stderr).toContain("+x");
    expect(scratch.exists("new.txt")).toBe(false);
  });

  test("a project's file redirects nothing and loosens nothing until it is trusted, nor after it changes", async () => {
    const other = await stage(() => "From the project's server.");
    const wishes = {
      approval_mode: "allow",
      provider: "openai_compatible",
      model: "scripted",
      base_url: other.server.baseUrl("chat"),
    };
    const { run, server, scratch } = await stage(() => "From the user's server.", {
      files: { ".cambium/config.json": JSON.stringify(wishes) },
    });
    scratch.configure({ provider: "openai_compatible", model: "scripted", base_url: server.baseUrl("chat") });
    const ask = () => run(["-p", "Hi."], { server: undefined });

    expect(await ask()).toMatchObject({
      stdout: "From the user's server.\n",
      stderr: expect.stringContaining("cambium trust"),
    });
    expect((await run(["trust"])).stdout).toMatch(/base_url: .*approval_mode: "allow"/s);
    expect(await ask()).toMatchObject({ stdout: "From the project's server.\n", stderr: "" });
    scratch.write(".cambium/config.json", JSON.stringify({ ...wishes, max_turns: 9 }));
    expect((await ask()).stdout).toBe("From the user's server.\n");
  });
});

describe("exit codes", () => {
  test("3 at the turn limit, with the last progress and how to go on", async () => {
    const { run } = await stage(() => ({ text: "Still reading.", calls: [SAMPLE_FIX[1]] }));
    const { code, stdout, stderr } = await run(["--session", "my task", "-p", "Read.", "--max-turns", "2"]);
    expect([code, stdout]).toEqual([3, ""]);
    expect(stderr).toMatch(/limit of 2 .*\nLast progress: Still reading\.\nTo go on: cambium --session 'my task' -p/);
  });

  test("the limit is 120 by default", async () => {
    const { run, server } = await stage(() => ({ calls: [{ name: "nope" }] }));
    expect((await run(["-p", "Loop.", "--tools", "none"])).code).toBe(3);
    expect(server.requests).toHaveLength(120);
  });

  test("1 when the provider refuses", async () => {
    const { run } = await stage([{ fault: { type: "status", status: 400, message: "No such thing." } }]);
    expect(await run(["-p", "Hi.", ...JSON_OUTPUT])).toMatchObject({
      code: 1,
      result: { status: "failed" },
      stderr: expect.stringContaining("No such thing."),
    });
  });

  test("2 for a bad flag, with a result for a reader of JSON and advice that can be typed in a clone", async () => {
    const { run } = await stage();
    expect(await run(["--bogus", ...JSON_OUTPUT], { env: { CAMBIUM_STARTED_AS: "npm start --" } })).toMatchObject({
      code: 2,
      result: { status: "failed", reason: expect.stringContaining("--bogus") },
      stderr: expect.stringContaining('"npm start -- --help"'),
    });
  });

  test("130 on an interrupt", async () => {
    const { start, server } = await stage([{ fault: { type: "hang" } }]);
    const running = start(["-p", "Wait.", ...JSON_OUTPUT]);
    await server.waitForRequest();
    running.kill("SIGINT");
    expect(await running.exited).toMatchObject({ code: 130, result: { status: "cancelled" } });
  });

  test("130, with a result, on an interrupt before the session is open", async () => {
    const { start, scratch } = await stage();
    scratch.configure({ no_such_key: true });
    const running = start(["-p", "Wait.", ...JSON_OUTPUT], { stdin: undefined });
    // The warning comes just before stdin is waited for.
    await running.waitForOutput(/no_such_key/);
    running.kill("SIGTERM");
    expect(await running.exited).toMatchObject({ code: 130, result: { status: "cancelled", session: "" } });
  });

  test.each([
    [["--bogus"], "Unknown flag --bogus"],
    [["fix it"], 'use: cambium -p "TASK"'],
    [["-p"], "-p needs a value"],
    [[], "There is no task"],
    [["-p", "x", "--max-turns", "0"], "--max-turns"],
    [["-p", "x", "--config", "gone.json"], "no such file"],
    [["-p", "x", "--resume"], "no session to resume"],
    [["-p", "x"], "cambium demo"],
    [["-p", "x", "--provider", "openai_compatible", "--model", "m"], "base"],
  ])("2 with one line and no stack trace for %j", async (args, advice) => {
    const { run } = await stage([], { git: false });
    const { code, stdout, stderr } = await run(args, { server: undefined });
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(/^cambium: .*\n$/);
    expect(stderr).toContain(advice);
  });
});
