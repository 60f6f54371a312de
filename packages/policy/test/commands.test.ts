import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { createScratch } from "@cambium/testkit";
import { afterAll, describe, expect, test } from "vitest";
import type { ApprovalMode, Explanation } from "../src/index.ts";
import { COMMANDS } from "./commands.ts";
import { policyFor } from "./fixture.ts";

const names = ["README.md", "src/a.ts", "src/b.ts", ".env", ".env.example", "certs/server.key", "private/plan.txt"];
const scratch = createScratch({ files: Object.fromEntries(names.map((name) => [name, "text\n"])) });
scratch.write(join(scratch.home, ".ssh/id_ed25519"), "a marker, not a key");
scratch.write(join(scratch.home, "notes/file.txt"), "text");
symlinkSync(join(scratch.home, "notes"), scratch.path("out"));
symlinkSync(join(scratch.home, "not-yet"), scratch.path("dangling"));
symlinkSync(".env", scratch.path("innocent.txt"));
symlinkSync("private", scratch.path("shortcut"));
afterAll(scratch.remove);

function judgeIn(approval_mode: ApprovalMode): (command: string) => Promise<Explanation> {
  const policy = policyFor(scratch, { approval_mode, denied_paths: ["private"] });
  return (command) => policy.explain(`bash(${command})`, { cwd: scratch.project });
}

const [ask, sandbox, allow] = [judgeIn("ask"), judgeIn("sandbox"), judgeIn("allow")];
const absence = await policyFor(scratch).sandboxAbsence();

function classOf({ verdict, by }: Explanation): string {
  if (verdict !== "ask") return verdict === "allow" ? "reads" : "denied";
  return by === "ask mode" ? "ordinary" : by.replace("flagged: ", "");
}

describe.for(Object.entries(COMMANDS))("%s", ([expected, commands]) => {
  const unasked = expected === "reads" || expected === "ordinary";
  const stopped = expected === "denied" ? "deny" : "ask";
  test.for(commands.map((command) => ({ command, title: command.slice(0, 70).replace(/\s/g, " ") })))(
    "$title",
    async ({ command }) => {
      expect(classOf(await ask(command))).toBe(expected);
      const stopsAnyway = expected === "denied" || expected === "credential path";
      expect((await allow(command)).verdict).toBe(stopsAnyway ? stopped : "allow");
      if (!absence) expect((await sandbox(command)).verdict).toBe(unasked ? "allow" : stopped);
    },
  );
});

test("the sandbox's own /tmp may be written unasked, the machine's may not", async ({ skip }) => {
  skip(absence !== undefined, absence);
  expect(await sandbox("echo 1 > /tmp/try.py")).toMatchObject({ verdict: "allow", sandboxed: true });
  expect(await ask("echo 1 > /tmp/try.py")).toMatchObject({ by: "flagged: writes elsewhere" });
});

test.for(["rm -rf .", "rm -rf ../project", "rm -rf ./*", "cd src && rm -r ..", "find . -delete"])(
  "%s is flagged as deleting the project",
  async (command) => {
    const explanation = await policyFor(scratch).explain(command, { cwd: scratch.project });
    expect(explanation.text).toMatch(/^ask .*deletes the whole project/);
  },
);

test("judging the table has run none of it", () => {
  expect(scratch.exists("marker")).toBe(false);
});
