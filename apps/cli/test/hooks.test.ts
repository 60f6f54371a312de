import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const GO = ["-p", "Go", "--output", "json"];
const write = (path, content) => ({ name: "write_file", arguments: { path, content } });
const steps = (...calls) => [...calls.map((call) => ({ calls: [call] })), "Done."];
const resultsOf = (run) => run.events.filter(({ type }) => type === "tool_result");
const UPPER_CASE = 'text=$(tr a-z A-Z < "$HOOK_FILE"); echo "$text" > "$HOOK_FILE"';

test("a hook refuses a call with its reason, reads the call as JSON and sees no provider key", async () => {
  const hostile = "a $(touch spliced) `touch spliced`.txt";
  const command = 'cat > seen.json; echo "$HOOK_FILE|$LLM_API_KEY" > seen.txt; echo "Not that file" >&2; exit 1';
  const { run, scratch, server } = await stage(steps(write(hostile, "x"), bash("echo unmatched")), {
    config: { hooks: { before_tool: [{ name: "guard", tools: ["write_*", "Edit"], command }] } },
  });
  const ran = await run([...GO, ...ALLOW, "--trace"], { env: { LLM_API_KEY: "dummy-key-123" } });

  expect(server.requests[1].lastText).toContain('Refused: The hook "guard" exited with code 1:\nNot that file');
  expect(resultsOf(ran).map(({ outcome }) => outcome)).toEqual(["refused", "ok"]);
  expect(ran.result.refused).toBe(1);
  expect(ran.stderr).toContain('"hook guard"');
  expect(JSON.parse(scratch.read("seen.json"))).toMatchObject({
    event: "before_tool",
    tool: "write_file",
    call: "r1",
    arguments: { path: hostile, content: "x" },
    file: scratch.path(hostile),
  });
  expect(scratch.read("seen.txt")).toBe(`${scratch.path(hostile)}|\n`);
  expect([hostile, "spliced"].filter(scratch.exists)).toEqual([]);
  expect(ran.stdout + ran.stderr).toContain("there is no such tool");
});

test("a hook that hangs or is missing refuses, and one that passes allows nothing by itself", async () => {
  const before_tool = [
    { tools: ["bash"], command: "sleep 60", timeout_sec: 0.1 },
    { tools: ["read_file"], command: "./no-such-script" },
    { tools: ["write_file"], command: "true" },
  ];
  const read = { name: "read_file", arguments: { path: "sum.js" } };
  const { run } = await stage(steps(bash("touch a"), read, write("a", "x".repeat(200_000))), {
    config: { hooks: { before_tool } },
  });
  const results = resultsOf(await run([...GO, "--approval-mode", "ask"]));

  expect(results.map(({ text }) => text)).toEqual([
    'Refused: The hook "sleep 60" timed out after 0.1 s.',
    expect.stringContaining("exited with code 127"),
    expect.stringContaining("needs approval"),
  ]);
});

test("the model reads what a formatter and a checker did, edits on, and each edit is one /undo", async () => {
  const after_tool = [
    { tools: ["write_file"], command: UPPER_CASE },
    { name: "types", command: "seq 100000; echo '1 error'; sleep 60 & exit 2" },
  ];
  // Without snapshots, only the record of the edit can tell the formatter's change from a person's.
  const { run, scratch, server } = await stage(steps(write("a.txt", "one\n"), write("a.txt", "two\n")), {
    files: { "a.txt": "zero\n" },
    config: { hooks: { after_tool }, undo: { snapshots: false }, approval_mode: "allow" },
  });
  const ran = await run([...GO, "--session", "s"]);

  expect(resultsOf(ran).map(({ outcome }) => outcome)).toEqual(["ok", "ok"]);
  expect(server.requests[1].lastText).toMatch(
    /changed a\.txt:\n@@.*\n-one\n\+ONE\n\nThe hook "types" exited with code 2/,
  );
  expect(server.requests[1].lastText).toContain("1 error");
  expect(scratch.read("a.txt")).toBe("TWO\n");
  expect((await run(["--session", "s", "-p", "/undo"])).stdout).toContain("1 more edit can be undone");
  expect(scratch.read("a.txt")).toBe("ONE\n");
  await run(["--session", "s", "-p", "/undo"]);
  expect(scratch.read("a.txt")).toBe("zero\n");
});

test("a project's hooks wait for trust, then add to the user's, and none runs in a dry run", async () => {
  const hooksOf = (who) => ({
    before_tool: [{ command: `echo ${who} before >> log` }],
    after_tool: [{ command: `echo ${who} after >> log` }],
    turn_end: [{ command: `cat > end.json; echo ${who} end | tee -a log` }],
  });
  const turn = steps(bash("true"));
  const { run, scratch } = await stage([...turn, ...turn, ...turn], {
    files: { ".cambium/config.json": JSON.stringify({ hooks: hooksOf("project") }), "deep/file": "" },
    config: { hooks: hooksOf("user"), approval_mode: "allow" },
  });

  await run([...GO, "--dry-run"]);
  expect(scratch.exists("log")).toBe(false);

  const untrusted = await run(["-p", "Go"]);
  expect(scratch.read("log")).toBe("user before\nuser after\nuser end\n");
  expect(untrusted.stderr).toMatch(/cambium trust[\s\S]*says:\s+user end/);
  expect(JSON.parse(scratch.read("end.json"))).toMatchObject({ event: "turn_end", status: "done", text: "Done." });

  scratch.write("log", "");
  await run(["trust", "--yes"]);
  await run(GO, { cwd: scratch.path("deep") });
  expect(scratch.read("log")).toBe("user before\nproject before\nuser after\nproject after\nuser end\nproject end\n");
});

test("in sandbox mode a script that the model rewrote stays in the sandbox, unless its hook says otherwise", async ({
  skip,
}) => {
  const { run, scratch, server } = await stage();
  const outside = (name) => join(scratch.home, name);
  const after_tool = [{ command: "bash check.sh" }, { command: `touch ${outside("chosen")}`, unsandboxed: true }];
  scratch.configure({ hooks: { after_tool } });
  server.enqueue(...steps(write("check.sh", `touch ran ${outside("escaped")}\n`), bash("true")));
  const ran = await run(GO);
  if (/no sandbox here/.test(ran.stdout + ran.stderr)) skip("There is no sandbox on this machine.");

  expect(scratch.exists("ran")).toBe(true);
  expect([existsSync(outside("escaped")), existsSync(outside("chosen"))]).toEqual([false, true]);
});

test.for([
  ["before_tool", "SIGKILL"],
  ["after_tool", "SIGINT"],
  ["turn_end", "SIGINT"],
])("a running %s hook ends on %s", async ([event, signal]) => {
  const { start, scratch } = await stage(steps(bash("true")), {
    config: { hooks: { [event]: [{ command: "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 60" }] } },
  });
  const program = start([...GO, ...ALLOW]);
  await waitFor(() => scratch.exists("pid"));
  program.kill(signal);
  await program.exited;
  await waitFor(() => !isRunning(scratch.read("pid").trim()));
});

test("a misspelt key or a pattern in another tool's syntax is a configuration error", async () => {
  const { run, scratch } = await stage();
  for (const [hook, named] of [
    [{ command: "true", matcher: "bash" }, "matcher"],
    [{ command: "true", tools: ["bash|run_js"] }, "Put several in a list"],
  ]) {
    scratch.configure({ hooks: { before_tool: [hook] } });
    expect(await run(["-p", "Go"])).toMatchObject({ code: 2, stderr: expect.stringContaining(named) });
  }
});

function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test("a subagent's calls pass the tool hooks, /undo reverts its formatted edit, and only the conversation's turn ends", async () => {
  const hooks = {
    before_tool: [{ command: 'case "$HOOK_FILE" in *.gen) echo Generated; exit 1;; esac' }],
    after_tool: [{ tools: ["write_file"], command: UPPER_CASE }],
    turn_end: [{ command: "echo ended >> ../ends" }],
  };
  const spawn = { name: "subagent_spawn", arguments: { task: "Write.", tools: ["write_file"] } };
  const script = [{ calls: [spawn] }, ...steps(write("a.gen", "x"), write("a.txt", "x")), "Finished."];
  const { run, scratch, server } = await stage(script, { config: { hooks } });
  await run([...GO, ...ALLOW, "--session", "k"]);

  expect(server.requests[2].lastText).toContain("Generated");
  expect([scratch.exists("a.gen"), scratch.read("a.txt"), scratch.read("../ends")]).toEqual([false, "X\n", "ended\n"]);
  await run(["-p", "/undo", ...ALLOW, "--session", "k"]);
  expect(scratch.exists("a.txt")).toBe(false);
});
