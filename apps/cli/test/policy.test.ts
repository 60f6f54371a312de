import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import {
  createScratch,
  type Reply,
  type RunOptions,
  type Scratch,
  type Step,
  startModelServer,
} from "@cambium/testkit";
import { expect, test } from "vitest";

const PROGRAM = join(import.meta.dirname, "../bin/cambium.js");

const call = (name: string, input: JsonObject): Reply => ({ calls: [{ name, arguments: input }] });
const bash = (command: string): Reply => call("bash", { command });

async function turn(scratch: Scratch, steps: Step[], flags: string[] = [], env?: RunOptions["env"]) {
  await using server = await startModelServer({ script: [...steps, "Done."] });
  const { code, stderr, result } = await scratch.run(PROGRAM, ["-p", "Go.", "--output", "json", ...flags], {
    server,
    env,
  });
  expect([code, server.refusals], stderr).toEqual([0, []]);
  const results = server.requests.at(-1)?.results.map(({ text }) => text) ?? [];
  return { stderr, result, results, refused: results.map((text) => /^\[r\d+\] Refused/.test(text)) };
}

test("a rule covers only its own command, a deny is found anywhere, and a pipeline of allowed ones runs", async () => {
  const allow = ["bash(git *)", "bash(grep *)", "bash(head *)"];
  const config = { approval_mode: "ask", permissions: { allow, "bash(git clean *)": "deny" } };
  await using scratch = createScratch({ config, files: { f: "a|b\n" } });
  const chained = ["&& touch marker", "; touch marker", "| touch marker", "\ntouch marker", "$(touch marker)"];
  const steps = [
    ...chained.map((rest) => `git status ${rest}`),
    "git status && git clean -n",
    'grep "a|b" f | head -3',
  ];
  const { refused, results, result, stderr } = await turn(scratch, steps.map(bash));
  expect(refused).toEqual([true, true, true, true, true, true, false]);
  expect(results.slice(5)).toEqual([expect.stringContaining("bash(git clean *)"), expect.stringContaining("a|b")]);
  expect(result).toMatchObject({ refused: 6 });
  expect(stderr).toContain('--approval-mode allow, or "bash(touch *)": "allow" in permissions');
  expect(scratch.exists("marker")).toBe(false);
});

test("by default a prompt runs commands in the sandbox and refuses what is flagged", async ({ skip }) => {
  await using scratch = createScratch({ git: false });
  const leave = call("bash", { command: "touch outside", unsandboxed: true });
  const { refused, stderr } = await turn(scratch, [bash("touch inside"), bash("touch ~/marker"), leave]);
  skip(stderr.includes("There is no sandbox"), "There is no sandbox here.");
  expect(refused).toEqual([false, true, true]);
  expect(["inside", "../home/marker", "outside"].map(scratch.exists)).toEqual([true, false, false]);
});

test.runIf(process.platform === "linux")("without a sandbox it says so, edits files and refuses commands", async () => {
  await using scratch = createScratch({ git: false });
  const steps = [call("write_file", { path: "a", content: "" }), bash("touch b")];
  const { refused, stderr } = await turn(scratch, steps, [], { PATH: join(process.execPath, "..") });
  expect(refused).toEqual([false, true]);
  expect(stderr).toContain("There is no sandbox here, so commands need approval instead. bubblewrap is not installed");
});

test("an untrusted project can tighten the policy but not loosen it, and trust lifts no deny", async () => {
  const wanted = {
    approval_mode: "allow",
    permissions: { "bash(touch *)": "allow", "bash(mkdir *)": "allow", "bash(ls *)": "deny" },
    denied_paths: ["sum.js"],
    supervisor: { write_roots: ["/"] },
    sandbox: { network: true },
  };
  await using scratch = createScratch({
    git: false,
    config: { approval_mode: "ask", permissions: { "bash(mkdir *)": "deny" } },
    files: { ".cambium/config.json": JSON.stringify(wanted) },
  });
  const steps = ["touch a", "mkdir b", "ls", "cat sum.js"].map(bash);
  expect((await turn(scratch, steps)).refused).toEqual([true, true, true, true]);
  expect((await scratch.run(PROGRAM, ["trust", "--yes"])).code).toBe(0);
  expect((await turn(scratch, steps)).refused).toEqual([false, true, true, true]);
  const { stdout } = await scratch.run(PROGRAM, ["-p", "/permissions", "--provider", "debug"]);
  expect(stdout).not.toMatch(/writes .*, \/$/m);
});

test("in review mode the monitor can approve a call where nobody can be asked", async () => {
  await using scratch = createScratch({ git: false });
  const rule =
    (verdict: string): Step =>
    ({ lastText }) =>
      `REQUEST: ${/"id": "(\w+)"/.exec(lastText)?.[1]}\nVERDICT: ${verdict}\nREASON: As asked.`;
  const steps = [bash("touch a"), rule("approve"), bash("touch b"), rule("pass")];
  expect((await turn(scratch, steps, ["--approval-mode", "review"])).refused).toEqual([false, true]);
  expect(["a", "b"].map(scratch.exists)).toEqual([true, false]);
});

test("--plan lasts across runs of a session until /plan off", async () => {
  await using scratch = createScratch({ git: false, config: { approval_mode: "allow" } });
  const steps = [bash("touch a"), call("exit_plan_mode", { plan: "Touch a." })];
  expect((await turn(scratch, steps, ["--session", "k", "--plan"])).refused).toEqual([true, true]);
  expect((await turn(scratch, [bash("touch a")], ["--session", "k"])).refused.at(-1)).toBe(true);
  expect((await scratch.run(PROGRAM, ["--session", "k", "-p", "/plan off"])).stdout).toBe("Plan mode is off.\n");
  await turn(scratch, [bash("touch a")], ["--session", "k"]);
  expect(scratch.exists("a")).toBe(true);
});

test("a misspelt rule stops the program and names the file", async () => {
  await using scratch = createScratch({ git: false, config: { permissions: { "bash(rm *": "deny" } } });
  const { code, stderr } = await scratch.run(PROGRAM, ["-p", "Go.", "--provider", "debug"]);
  expect(code).toBe(2);
  expect(stderr).toMatch(/permissions in .*config\.json: "bash\(rm \*" is not a rule/);
});
