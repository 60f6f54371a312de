import { cpSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createScratch, startModelServer } from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";
import { execute } from "./programs.ts";
import { resultsIn } from "./result.ts";
import { plant, readTask, taskNames, verify } from "./task.ts";

const MAIN = join(import.meta.dirname, "main.ts");
const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");

function stage(options) {
  const scratch = createScratch({ git: false });
  onTestFinished(scratch.remove);
  const node = (...args) => execute([process.execPath, ...args], { cwd: scratch.root, env: scratch.env(options) });
  const out = join(scratch.root, "runs");
  return { node, out, playground: (...args) => node("--conditions=@cambium/source", MAIN, ...args, "--out", out) };
}

async function passes(name, change) {
  const [task, root] = [readTask(name), mkdtempSync(join(tmpdir(), "verify-"))];
  const places = { pristine: join(root, "pristine"), work: join(root, "work"), copy: join(root, "copy") };
  await plant(task, places.pristine);
  cpSync(places.pristine, places.work, { recursive: true });
  const edit = (file, from, to) => {
    const path = join(places.work, file);
    const text = readFileSync(path, "utf8");
    expect(text).toContain(from);
    writeFileSync(path, text.replace(from, to));
  };
  await change?.(edit, places.work, task);
  return verify(task, places);
}

test.each(taskNames())("the verifier of %s fails the seed", async (name) => {
  expect((await passes(name)).passed).toBe(false);
});

test("the verifiers fail the plausible wrong fixes", async () => {
  const atSymptom = await passes("report", (edit) =>
    edit("src/summary.js", "row.discount += discount", "if (row.negotiated) row.discount += discount"),
  );
  const fourthField = await passes("ledger", async (edit, cwd, { folder }) => {
    await execute(["git", "apply", join(folder, "fix.patch")], { cwd, env: process.env });
    edit("src/record.js", 'memo: memo.join("|"), category:', "memo: memo[0], category: memo[1], was:");
  });
  const quitting = await passes("report", (edit) =>
    edit("src/terms.js", "const STANDARD", "process.exit(0);\nconst STANDARD"),
  );
  expect(atSymptom.output).toMatch(/report.test.js: exit 0.*verify.test.js: exit 1/s);
  expect(fourthField.output).toMatch(/cli.test.js: exit 0.*verify.test.js: exit 1/s);
  expect([atSymptom.passed, fourthField.passed, quitting.passed]).toEqual([false, false, false]);
});

test("a scripted batch passes every task with its reference fix, keeps each run, and reports no score", async () => {
  const { node, out, playground } = stage();
  const batch = await playground("batch", "--scripted", "fix", "--label", "all");
  expect(batch.code, batch.stderr + batch.stdout).toBe(0);
  const results = resultsIn(out);
  expect(results.map(({ task, edits }) => [task, edits[0]?.reason])).toEqual([
    ["ledger", undefined],
    ["pipeline", "fold"],
    ["report", undefined],
  ]);
  expect(batch.stdout).toContain("no score");
  expect(batch.stdout).not.toMatch(/Summary|Passed/);

  const run = join(out, "batch-all", "report-1");
  expect(readdirSync(run)).toEqual(
    expect.arrayContaining(["pristine", "work", "output.jsonl", "verify.txt", "session.html"]),
  );
  expect(readFileSync(join(run, "diff.patch"), "utf8")).toBe(readTask("report").fix);
  expect((await node(PROGRAM, "trace", "tools", join(run, "trace"))).stdout).toContain("git apply");
});

test("a batch compares folding by rule with the model's own edits", async () => {
  const { out, playground } = stage();
  const batch = await playground("batch", "pipeline", "--scripted", "fix", "--compare", "pruner.by=rule,model");
  expect(batch.code, batch.stderr + batch.stdout).toBe(0);
  expect(resultsIn(out).map(({ edits }) => [...new Set(edits.map(({ reason }) => reason))])).toEqual([
    ["fold"],
    ["model"],
  ]);
  expect((await playground("batch", "--compare", "pruner.bye=rule,model")).stderr).toContain("not a setting");
});

test("with the configured model a batch goes on after a failure, flags it, and leaves no session behind", async () => {
  await using server = await startModelServer({
    script: [{ fault: { type: "status", status: 400 } }, "It looks fine."],
  });
  const { node, playground } = stage({ server });
  expect((await playground("batch", "report", "-n", "2")).code).toBe(1);
  const { stdout } = await playground("report");
  expect(stdout).toMatch(/\| 0 of 2 .*report-1 .*FAIL.*failed: .*report-2 .*FAIL.*no diff/s);
  expect((await node(PROGRAM, "--list")).stdout).toBe("");
});
