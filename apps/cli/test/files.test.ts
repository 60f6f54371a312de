import { chmodSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import {
  createScratch,
  type Reply,
  type Scratch,
  type Step,
  startModelServer,
  WIRES,
  type Wire,
} from "@cambium/testkit";
import { expect, test } from "vitest";

const PROGRAM = join(import.meta.dirname, "../bin/cambium.js");
const GIF = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";

const calls = (...list: [name: string, input: JsonObject][]): Reply => ({
  calls: list.map(([name, input]) => ({ name, arguments: input })),
});

/** Runs one turn. Gives the results as the model got them, and the last request as it was sent. */
async function turn(
  scratch: Scratch,
  steps: Step[],
  flags: string[] = [],
  wire?: Wire,
): Promise<{ results: string[]; sent: string }> {
  await using server = await startModelServer({ script: [...steps, "Done."] });
  const { code, stderr } = await scratch.run(PROGRAM, ["-p", "Go.", ...flags], { server, wire });
  expect([code, server.refusals], stderr).toEqual([0, []]);
  const last = server.requests.at(-1);
  const results = last?.messages.filter(({ role }) => role === "tool").map(({ text }) => text) ?? [];
  return { results, sent: JSON.stringify(last?.body) };
}

test("edits keep encoding, line endings, tabs and mode", async () => {
  const utf16 = (text: string): Buffer => Buffer.from(`\ufeff${text}`, "utf16le");
  await using scratch = createScratch({ files: { "a.ini": utf16("a=1\r\nb=2\r\n"), Makefile: "all:\n\tcc a\n" } });
  chmodSync(scratch.path("Makefile"), 0o755);
  const { results } = await turn(scratch, [
    calls(
      ["read_file", { path: "a.ini" }],
      ["replace_in_file", { path: "a.ini", old_text: "a=1\nb=2", new_text: "a=é\nb=3" }],
      ["replace_in_file", { path: "Makefile", old_text: "    cc a", new_text: "    cc b" }],
    ),
  ]);
  expect(results[0]).toContain("1\ta=1\n2\tb=2");
  expect(readFileSync(scratch.path("a.ini"))).toEqual(utf16("a=é\r\nb=3\r\n"));
  expect([scratch.read("Makefile"), statSync(scratch.path("Makefile")).mode & 0o777]).toEqual([
    "all:\n\tcc b\n",
    0o755,
  ]);
});

test("a file that a person changed between two runs is overwritten only after it is read again", async () => {
  await using scratch = createScratch({ files: { notes: "first\n" } });
  const [read, write] = [
    calls(["read_file", { path: "notes" }]),
    calls(["write_file", { path: "notes", content: "x" }]),
  ];
  await turn(scratch, [read], ["--session", "k"]);
  scratch.write("notes", "theirs\n");
  const { results } = await turn(scratch, [write, read, write], ["--session", "k"]);
  expect(results.slice(1).join("\n")).toMatch(/has changed since you last read it.*theirs.*Wrote 1 line/s);
});

test("searches, listings and git never show a denied file or a credential", async () => {
  const files = { "private/plan": "old\n", ".env": "old\n", open: "old\n" };
  await using scratch = createScratch({ files, config: { denied_paths: ["**/private/**"] } });
  for (const file of Object.keys(files)) scratch.write(file, file === "open" ? "word\n" : "word classified\n");
  symlinkSync("private/plan", scratch.path("alias"));
  const { results } = await turn(scratch, [
    calls(
      ["grep_files", { pattern: "word" }],
      ["list_files", {}],
      ["git_status", {}],
      ["git_diff", {}],
      ["git_log", {}],
    ),
  ]);
  expect(results.slice(0, 4).filter((text) => text.includes("open"))).toHaveLength(4);
  expect(results[4]).toContain("Add sum");
  expect(results.join("\n")).not.toMatch(/classified|private|\.env/);
});

test("a hit in a minified file, and a read of it, stay small", async () => {
  await using scratch = createScratch({
    git: false,
    files: { "min.js": `${"a".repeat(2.5e6)}needle${"b".repeat(2.5e6)}` },
  });
  const { results } = await turn(scratch, [
    calls(["grep_files", { pattern: "needle" }], ["read_file", { path: "min.js" }]),
  ]);
  expect(results).toEqual([expect.stringMatching(/aneedleb.*long line cut/), expect.stringContaining("bytes cut")]);
  expect(results.join("").length).toBeLessThan(3000);
});

test.each(WIRES)("an image reaches the model as an image on the %s wire", async (wire) => {
  await using scratch = createScratch({ git: false, files: { shot: Buffer.from(GIF, "base64") } });
  const { sent } = await turn(scratch, [calls(["read_file", { path: "shot" }])], [], wire);
  expect(sent).toContain(GIF);
});
