import type { JsonObject } from "@cambium/protocol";
import type { RecordedRequest, Reply } from "@cambium/testkit";
import { expect, test } from "vitest";
import { stage } from "./start.ts";

const call = (name: string, input: JsonObject): Reply => ({ calls: [{ name, arguments: input }] });
const toolsOf = (request?: RecordedRequest): string[] => request?.tools.map(({ name }) => name).sort() ?? [];

test("an invented quote is discarded, and a misplaced one is passed on with the file's own lines", async () => {
  const files = { "auth.js": "// auth\n\nfunction  refresh() {\n  return 1;\n}\n", ".env": "KEY=hush\n" };
  const facts = [
    { path: "auth.js", lines: [40, 41], quote: "function refresh() { return 1;", claim: "It refreshes." },
    { path: "auth.js", lines: [1, 1], quote: "function invented()", claim: "A false claim." },
    { path: "gone.js", lines: [1, 1], quote: "auth", claim: "A false claim." },
    { path: ".env", lines: [1, 1], quote: "KEY", claim: "A false claim." },
  ];
  const script = [
    call("explore", { question: "Who refreshes?" }),
    call("write_file", { path: "a", content: "" }),
    "A false claim, in prose.",
    call("report", { facts }),
    "Done.",
  ];
  const { run, server, scratch } = await stage(script, { files, config: { explorer: { model: "cheap" } } });
  const { code, stderr } = await run(["-p", "Look."]);

  expect([code, server.refusals, scratch.exists("a")]).toEqual([0, [], false]);
  expect(server.requests.map(({ model }) => model === "cheap")).toEqual([false, true, true, true, false]);
  expect(toolsOf(server.requests[1])).toEqual(["grep_files", "list_files", "read_file", "report"]);
  const told = server.requests.at(-1)?.text;
  expect(told).toContain("1 fact verified, 3 discarded");
  expect(told).toContain("auth.js:3-4\n3\tfunction  refresh() {\n4\t  return 1;\nExplorer's reading: It refreshes.");
  expect(told).not.toMatch(/false claim|invented|hush/);
  expect(stderr).toContain("explorer: write_file a");
});

test("explorer.provider serves explorer.model", async () => {
  const script = [call("explore", { question: "Who?" }), call("report", { facts: [] }), "Done."];
  const { run, server } = await stage(script, { config: { explorer: { provider: "openai", model: "cheap" } } });
  await run(["-p", "Look."], {
    env: { OPENAI_BASE_URL: server.baseUrl("responses"), OPENAI_API_KEY: "dummy-key-4567" },
  });
  expect(server.requests.map(({ wire }) => wire === "responses")).toEqual([false, true, false]);
});

test("a model's subagent works within its preset, says what blocked it, and counts in the result", async () => {
  const script = [
    call("subagent_spawn", { task: "Write a.", preset: "work" }),
    { ...call("write_file", { path: "a", content: "" }), usage: { input: 50_000 } },
    "All good.",
    "Done.",
  ];
  const { run, server, scratch } = await stage(script);
  const flags = ["--approval-mode", "ask", "--tools", "core,chat", "--output", "json"];
  const { result, stdout } = await run(["-p", "A secret plan.", ...flags]);

  expect(toolsOf(server.requests[0])).not.toContain("explore");
  expect(toolsOf(server.requests[1])).toEqual([
    "bash",
    "grep_files",
    "read_file",
    "recall",
    "replace_in_file",
    "write_file",
  ]);
  expect(server.requests[1]?.text).not.toContain("secret plan");
  expect(server.requests[3]?.lastText).toContain("All good.\n\nThe subagent was blocked. Refused: write_file a");
  expect(stdout).toContain("write_file a was refused. To allow it: --approval-mode edits");
  expect(scratch.exists("a")).toBe(false);
  expect(result?.usage.input_tokens).toBeGreaterThan(50_000);
});

test("/spawn as a prompt waits for the report, under the pipe's own approval mode", async () => {
  const { run, scratch } = await stage([call("write_file", { path: "a", content: "" }), "Written."]);
  const { code, stdout, stderr } = await run(["-p", "/spawn --tools write_file Write a."]);
  expect([code, stdout, scratch.exists("a")]).toEqual([0, "Written.\n", true]);
  expect(stderr).toContain("a1: write_file a");
});

test("a command's result has what its children spent", async () => {
  const { run } = await stage([{ text: "Seen.", usage: { input: 700, output: 9 } }], { git: false });
  const { result } = await run(["-p", "/spawn Look.", "--output", "json"]);
  expect(result?.usage).toMatchObject({ input_tokens: 700, output_tokens: 9 });
});

test("interrupting /spawn as a prompt exits with 130", async () => {
  const { start, server } = await stage([{ fault: { type: "hang" } }]);
  const running = start(["-p", "/spawn Wait."]);
  await server.waitForRequest(1);
  running.kill("SIGINT");
  expect((await running.exited).code).toBe(130);
});

test("/spawn as a prompt exits with 3 when the subagent stops at a limit", async () => {
  const { run } = await stage([call("read_file", { path: "sum.js" })], { git: false });
  const { code, stdout, stderr } = await run(["-p", "/spawn Look.", "--max-turns", "1"]);
  expect(code).toBe(3);
  expect(stdout + stderr).toContain("Stopped at the limit of 1 model turn ");
});
