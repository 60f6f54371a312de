import { expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const GO = ["-p", "Go"];
const toolsOf = (request) => request.tools.map(({ name }) => name);

test("other agents' names for tools work in every setting that names tools", async () => {
  const spawn = { name: "subagent_spawn", arguments: { task: "Look." } };
  const write = { name: "write_file", arguments: { path: "a.txt", content: "a" } };
  const { run, server, scratch } = await stage(
    [{ calls: [bash("seq 30"), write] }, { calls: [spawn] }, "Seen.", "Done."],
    {
      config: {
        tools: ["fs.read", "fs.write", "shell.exec", "r", "subagent_spawn"],
        tool_output_caps: { "shell.exec": { max_lines: 6 } },
        hooks: { before_tool: [{ tools: ["fs.write"], command: "exit 1" }] },
        subagents: { default_tools: ["fs.read", "r_help"] },
      },
    },
  );
  const { code, stderr } = await run([...GO, ...ALLOW]);

  const [first, second, child] = server.requests;
  expect(code).toBe(0);
  expect(toolsOf(first).toSorted().join(" ")).toBe("bash js_help read_file recall run_js subagent_spawn write_file");
  expect(second.results[0].text).not.toContain("\n15\n");
  expect(second.results[0].text).toContain("\n30");
  expect(scratch.exists("a.txt")).toBe(false);
  expect(stderr).not.toContain("no such tool");
  expect(toolsOf(child)).toEqual(["read_file", "js_help"]);
});

test("the trace setting does what the flag does", async () => {
  const { run } = await stage([{ calls: [bash("true")] }, "Done."], { config: { trace: true } });
  const { stdout, stderr } = await run([...GO, ...ALLOW]);
  const records = stderr.match(/^\{.*/gm).map((line) => JSON.parse(line));

  expect(stdout).toBe("Done.\n");
  expect(records[0]).toMatchObject({ kind: "tool_call", name: "bash", arguments: { command: "true" } });
  expect(records.at(-1)).toMatchObject({ kind: "tool_event", event: "finished" });
});

test.each([
  ["is mended by a summary", undefined, { code: 0, stdout: "Done.\n" }],
  ["fails at once with context_request_buffer_retries 0", 0, { code: 1, stderr: expect.stringContaining("buffer") }],
])("a request that overfills Codex's buffer %s", async (_, retries, ending) => {
  const fault = { type: "status", status: 507, message: "exceeded request buffer limit while retrying upstream" };
  function answer({ index, tools, text }) {
    if (index === 0) return "word ".repeat(20_000);
    if (tools.length === 0) return "A summary.";
    return text.includes("A summary.") ? "Done." : { fault };
  }
  const config = { context_request_buffer_retries: retries, memory_flush_enabled: false };
  const { run, server } = await stage(answer, { wire: "responses", config });
  await run(["--session", "k", ...GO]);

  expect(await run(["--session", "k", ...GO])).toMatchObject(ending);
  const refused = server.requests
    .slice(1)
    .filter(({ tools, text }) => tools.length > 0 && !text.includes("A summary."));
  expect(refused).toHaveLength(1);
});

test("a key that has no place here is ignored with a word on what does its job", async () => {
  const { run } = await stage(["Done."], {
    config: {
      skill_paths: ["skills"],
      journal_enabled: false,
      maxToolIterations: 8,
      pruner: { models: ["a"] },
      run_r_mode: "worker",
    },
  });
  const { code, stderr } = await run(GO);

  expect(code).toBe(0);
  expect(stderr).toMatch(/skill_paths .* is ignored\. .*instruction_roots/);
  expect(stderr).toMatch(/journal_enabled .* is ignored\. .*retention_days/);
  expect(stderr).toMatch(/pruner\.models .* is ignored\. .*pruner\.model\./);
  expect(stderr).toMatch(/maxToolIterations .* is ignored\. Use max_turns/);
  expect(stderr).toContain("Did you mean run_js_mode?");
});

test("/session names the folder that cambium trace reads, unless nothing is recorded", async () => {
  const { run, scratch } = await stage(["Recorded."]);
  const shown = async () => (await run(["--session", "k", "-p", "/session"])).stdout;
  await run(["--session", "k", ...GO]);
  const [, folder] = /^Audit +(.+)$/m.exec(await shown());

  expect((await run(["trace", "timeline", folder])).stdout).toContain("Recorded.");
  scratch.configure({ audit: { enabled: false } });
  expect(await shown()).not.toContain("Audit");
});
