import { startModelServer } from "@cambium/testkit";
import { expect, test } from "vitest";
import { stage } from "./start.ts";

const page = (name) => Array.from({ length: 60 }, (_, line) => `${name} line ${line + 1} `.padEnd(80, "-")).join("\n");
const NAMES = Array.from({ length: 30 }, (_, at) => `page${at}`);
const FILES = Object.fromEntries(NAMES.map((name) => [`${name}.txt`, page(name)]));
const calling = (name, given) => ({ calls: [{ name, arguments: given }] });
const read = (name, more = {}) => ({ thinking: "Hm.", ...calling("read_file", { path: `${name}.txt`, ...more }) });
const inSession = (text, ...more) => ["--session", "k", "-p", text, ...more];

test("a long task is folded, and a later process recalls and finds what left the context", async () => {
  const config = { pruner: { mode: "extreme" } };
  const { run, server } = await stage([...NAMES.map((name) => read(name)), "Read."], {
    wire: "anthropic",
    files: FILES,
    config,
  });
  const first = await run(inSession("Read every page."));
  expect(first).toMatchObject({ code: 0, stdout: "Read.\n", stderr: expect.stringMatching(/Folded \d+ old calls/) });
  expect(server.requests.at(-1).text).toContain("r1 read_file page0.txt → Read (60 lines)");
  expect(server.requests.at(-1).text).not.toContain("page0 line 1");

  server.enqueue(calling("recall", { id: "r1" }), "Recalled.");
  await run(inSession("What did the first say?"));
  expect(server.requests.at(-1).results.at(-1).text).toBe(server.requests[1].results[0].text.replace("r1", "r31"));
  expect((await run(["-p", '/search "page0 line 7"'])).stdout).toMatch(
    /^k .*Read every page\.\n {2}r1: 7 page0 line 7 -+\n$/,
  );
  expect(server.refusals).toEqual([]);
});

test("--context-edit offers the tool, which keeps a file's lines by the numbers that it showed", async () => {
  const keep = calling("edit_context", { op: "keep", ids: ["r1"], lines: "41-42" });
  const config = { context_edit: { cadence: "always" } };
  const { run, server } = await stage([read("page0", { offset: 40 }), keep, "Kept."], {
    wire: "responses",
    files: FILES,
    config,
  });
  const { stdout } = await run(inSession("Go.", "--context-edit", "--output", "json"));
  expect(server.requests.at(-1).results[0].text.match(/page0 line \d+/g)).toEqual(["page0 line 41", "page0 line 42"]);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toContainEqual(expect.objectContaining({ type: "context_edit", reason: "model", ids: ["r1"] }));
  expect((await run(inSession("/status", "--context-edit"))).stdout).toContain(
    "Context editing is on (always, hybrid)",
  );
  expect(server.refusals).toEqual([]);
});

test("compaction, its undoing and a change of provider keep a session with reused call ids valid", async () => {
  const reused = (name) => ({ thinking: "Hm.", calls: [{ ...read(name).calls[0], id: "read:0" }] });
  const { run, server } = await stage([...NAMES.slice(0, 9).map(reused), "Read.", "THE SUMMARY"], {
    files: FILES,
    config: { memory_flush_enabled: false },
  });
  await run(inSession("Read."));
  expect((await run(inSession("/compact"))).stdout).toMatch(/^Compacted the conversation/);
  expect((await run(inSession("/context"))).stdout).toMatch(/System prompt.*Summary.*Largest entries/s);
  server.enqueue("One.", "Two.");
  const elsewhere = (text) =>
    run(inSession(text, "--provider", "anthropic", "--model", "scripted"), { wire: "anthropic" });
  await elsewhere("Go on.");
  expect(server.requests.at(-1)).toMatchObject({
    wire: "anthropic",
    text: expect.stringContaining("THE SUMMARY"),
    results: [{}, {}],
  });
  await elsewhere("/context undo");
  await elsewhere("And again.");
  expect(server.requests.at(-1).results).toHaveLength(9);
  expect(server.refusals).toEqual([]);
});

test("a bad context_edit block warns, and the task runs without the tool", async () => {
  const { run, server } = await stage(["Done."], { config: { context_edit: { enabled: true, strategy: "magic" } } });
  expect(await run(["-p", "Go."])).toMatchObject({ code: 0, stderr: expect.stringContaining("context_edit.strategy") });
  expect(server.requests[0].tools.map(({ name }) => name)).not.toContain("edit_context");
});

test("moved to an unknown window that its history is far past, a session is flushed to memory and summarised", async () => {
  const { run } = await stage([...NAMES.slice(0, 6).map((name) => read(name)), "Read."], {
    files: FILES,
    config: { max_tokens: 500 },
  });
  await run(inSession(`Read these. ${page("pasted").repeat(8)}`));
  const answerTo = ({ system }) =>
    system.startsWith("You keep a daily log")
      ? "- The pages were read."
      : system.startsWith("You summarise")
        ? "THE SUMMARY"
        : "Done.";
  await using server = await startModelServer({ window: 8192, script: answerTo });
  const moved = await run(inSession("Go on."), { server });
  expect(moved).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(server.requests.at(-1).text).toMatch(/THE SUMMARY.*Go on\./s);
  expect((await run(["-p", "/recall pages"])).stdout).toContain("The pages were read.");
});
