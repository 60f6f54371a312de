import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { createScratch } from "@cambium/testkit";
import { afterAll, expect, test } from "vitest";
import { type Config, policyFor, verdicts } from "./fixture.ts";

const names = ["src/a.ts", "src/deep/b.secret", "private/plan.txt", "private-notes/a.txt", "app/.env", "diary/day.txt"];
const scratch = createScratch({ files: Object.fromEntries(names.map((name) => [name, "text\n"])) });
const elsewhere = join(scratch.root, "elsewhere");
scratch.write(join(elsewhere, "inner/a.txt"), "text");
symlinkSync(join(elsewhere, "inner"), scratch.path("link"));
symlinkSync("loop", scratch.path("loop"));
afterAll(scratch.remove);

async function expectVerdicts(config: Config, expected: Record<string, string>): Promise<void> {
  expect(await verdicts(scratch, config, Object.keys(expected))).toEqual(expected);
}

test("denied paths are matched by whole segments and by globs, and add to the defaults", () =>
  expectVerdicts(
    { approval_mode: "allow", denied_paths: ["private/", "**/*.secret"] },
    {
      "read_file private/plan.txt": "deny",
      "write_file private/new/a.txt": "deny",
      "list_files private": "deny",
      "read_file src/deep/b.secret": "deny",
      [`read_file ${scratch.home}/.ssh/config`]: "deny",
      "read_file private-notes/a.txt": "allow",
      "grep_files .": "allow",
    },
  ));

test("a command that would descend into a denied path is refused", () =>
  expectVerdicts(
    { approval_mode: "allow", denied_paths: ["private", "**/*.secret"] },
    {
      "grep -r text .": "deny",
      "rg text src": "deny",
      "find . -type f": "deny",
      "tar cf all.tar .": "deny",
      "rm -r src": "deny",
      "grep -r text app": "allow",
      ls: "allow",
    },
  ));

test("a search that would open a credential file asks", () =>
  expectVerdicts(
    {},
    { "grep -r A .": "ask", "grep -r A src": "allow", "grep -r A --include='*.ts' .": "allow", "rg A": "allow" },
  ));

test("a Python environment called .env is no credential", async () => {
  await using python = createScratch({ git: false, files: { ".env/pyvenv.cfg": "" } });
  expect(await verdicts(python, {}, ["ls .env"])).toEqual({ "ls .env": "allow" });
});

test("allowed_paths refuses everything else, but a search may start above them", () =>
  expectVerdicts(
    { approval_mode: "allow", allowed_paths: ["src"] },
    {
      "write_file src/new.ts": "allow",
      "grep_files .": "allow",
      "npm test": "allow",
      "/usr/local/bin/node src/a.ts": "allow",
      "read_file sum.js": "deny",
      "write_file new.ts": "deny",
      "cat sum.js": "deny",
      "node sum.js": "deny",
      "grep -r text .": "deny",
    },
  ));

test("a personal path is read but never written or run", () =>
  expectVerdicts(
    { approval_mode: "allow", personal_paths: ["diary"] },
    {
      "read_file diary/day.txt": "allow",
      "cat diary/day.txt": "allow",
      "write_file diary/day.txt": "deny",
      "sh diary/day.txt": "deny",
      "./diary/day.txt": "deny",
      "cd diary && make": "deny",
    },
  ));

test("a path is judged by where its links lead", () =>
  expectVerdicts(
    { approval_mode: "edits" },
    {
      "write_file link/new/a.txt": "ask",
      "read_file link/a.txt": "ask",
      "cat link/../sum.js": "ask",
      "cd -P link/.. && ls": "ask",
      "write_file src/.git/config": "ask",
      "write_file loop": "allow",
    },
  ));

test("added directories and write roots count as the project", async () => {
  const call = `write_file ${elsewhere}/a.txt`;
  await expectVerdicts({ approval_mode: "edits", supervisor: { write_roots: [elsewhere] } }, { [call]: "allow" });
  const policy = policyFor(scratch, { approval_mode: "edits" }, { addDirs: [elsewhere] });
  expect(await policy.explain(call, { cwd: scratch.project })).toMatchObject({ verdict: "allow" });
});

test("Cambium's own files are credentials, but not its skills or a workspace inside its directory", async () => {
  const policy = policyFor(scratch, { approval_mode: "allow" });
  const cwd = join(scratch.cambiumHome, "rooms/one");
  const verdict = async (path: string): Promise<string> =>
    (await policy.explain(`write_file ${path}`, { cwd })).verdict;
  const paths = ["../../config.json", "../../permissions/a.json", "../two/a.txt", "../../skills/a/SKILL.md", "a.txt"];
  expect(await Promise.all(paths.map(verdict))).toEqual(["ask", "ask", "ask", "allow", "allow"]);
});

test.for<[string, Record<string, string>]>([
  ["an fsmonitor", { ".git/config": "[core]\n\tFSMonitor = ./watch\n" }],
  ["a key on its section's line", { ".git/config": "[diff] external = ./show\n" }],
  ["a filter", { ".git/config": '[filter "x"]\n\tclean = ./clean\n' }],
  ["an include", { ".git/config": "[include]\n\tpath = ../more\n" }],
  ["a hook", { ".git/config": "[core]\nhooksPath = hooks\n", "hooks/post-index-change": "" }],
  ["a linked git directory", { ".git": "gitdir: real\n", "real/config": "[core]\npager = ./page\n" }],
  ["a submodule", { ".git/config": "", ".gitmodules": "path = m\n", "m/.git/config": "[core]\nfsmonitor = x\n" }],
  ["a bare repository", { HEAD: "", "objects/a": "" }],
])("git status asks when the repository could run a program through %s", async ([, files]) => {
  await using repository = createScratch({ git: false, files });
  expect(await verdicts(repository, {}, ["git status"])).toEqual({ "git status": "ask" });
});

test("git diff runs unasked unless the project holds a denied path that it could show", async () => {
  await expectVerdicts({}, { "git diff": "allow", "git show HEAD": "allow", "git show HEAD:app/.env": "ask" });
  await expectVerdicts({ denied_paths: ["private"] }, { "git diff": "ask", "git status": "allow" });
});

test("a command that descends into what a rule denies is refused, as for denied_paths", () =>
  expectVerdicts(
    { approval_mode: "allow", permissions: { deny: ["read_file(src/deep/**)", "write_file(app/.env)"] } },
    { "grep -r text src": "deny", "rm -r app": "deny", "grep -r text diary": "allow", "grep_files src": "allow" },
  ));

test("an ask rule does not hide why a command is flagged", async () => {
  const policy = policyFor(scratch, { permissions: { bash: "ask" } });
  expect((await policy.explain("git push", { cwd: scratch.project })).text).toContain("publishes commits");
});

test("an untrusted project's stricter mode leaves a piped run's commands in the sandbox", async ({ skip }) => {
  const config: Config = { approval_mode: "ask", permissions: { "bash(npm test*)": "allow" } };
  const policy = policyFor(scratch, config, { canAsk: false, untrustedMode: true });
  const absence = await policy.sandboxAbsence();
  skip(absence !== undefined, absence);
  const venue = { cwd: scratch.project, door: "pipe" };
  expect(await policy.explain("npm test", venue)).toMatchObject({ verdict: "allow", sandboxed: true });
  expect(await policy.explain("make", venue)).toMatchObject({ verdict: "ask" });
});

test("a search that would open a credential names it, and goes to a person rather than the monitor", async () => {
  const policy = policyFor(scratch, { approval_mode: "review" });
  expect((await policy.explain("grep -r text .", { cwd: scratch.project })).text).toMatch(/^ask .*app\/\.env/);
});

test("what a read_file rule denies is withheld from the prompt", () => {
  const { withholds } = policyFor(scratch, { permissions: { "read_file(private/**)": "deny" } });
  expect(withholds(scratch.path("private/plan.txt"), scratch.project)).toBe(true);
  expect(withholds(scratch.path("src/a.ts"), scratch.project)).toBe(false);
});

test("a command that would descend into a path that a rule asks about asks too", () =>
  expectVerdicts(
    { approval_mode: "allow", permissions: { ask: ["read_file(private/**)", "write_file(src/deep/**)"] } },
    {
      "grep -r text .": "ask",
      "rg text": "ask",
      "cp -r . /tmp/copy": "ask",
      "chmod -R u+w src": "ask",
      "grep_files private": "ask",
      "grep -r text src": "allow",
      "grep_files .": "allow",
      ls: "allow",
    },
  ));
