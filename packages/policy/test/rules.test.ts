import { createScratch } from "@cambium/testkit";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { matchesCommand } from "../src/rules.ts";
import { type Config, policyFor, verdicts } from "./fixture.ts";

const scratch = createScratch({ files: { f: "a|b\n", ".env": "A=1\n", "docs/a.md": "a" } });
afterAll(scratch.remove);

async function expectVerdicts(config: Config, expected: Record<string, string>): Promise<void> {
  expect(await verdicts(scratch, config, Object.keys(expected))).toEqual(expected);
}

describe("an allow rule", () => {
  const permissions = { "bash(git *)": "allow", "bash(npm test*)": "allow" } as const;

  test("covers its own command and nothing that is chained to it", () =>
    expectVerdicts(
      { permissions },
      {
        git: "allow",
        "git commit -m 'a && b'": "allow",
        "git add . && git commit -m x": "allow",
        "git status && touch marker": "ask",
        "git status; touch marker": "ask",
        "git status || touch marker": "ask",
        "git status | tee marker": "ask",
        "git status & touch marker": "ask",
        "git status\ntouch marker": "ask",
        "git status $(touch marker)": "ask",
        'git status "`touch marker`"': "ask",
        "git diff <(touch marker)": "ask",
        "git status > marker": "ask",
        "git status 'unclosed": "ask",
        "gitk --all": "ask",
        "./git status": "ask",
      },
    ));

  test("looks through wrappers and harmless variables, but not through variables that steer a program", () =>
    expectVerdicts(
      { permissions },
      {
        "CI=1 timeout 60 npm test 2>&1 | tail -5": "allow",
        "cd docs && sh -c 'npm test'": "allow",
        "NODE_OPTIONS=--require=./x npm test": "ask",
        "env LD_PRELOAD=./x.so npm test": "ask",
        "BASH_ENV=./x bash -c 'npm test'": "ask",
        "sudo npm test": "ask",
        "time -o marker npm test": "ask",
      },
    ));

  test("for each stage lets a pipeline run, and a quoted bar is no pipe", () =>
    expectVerdicts(
      { permissions: { allow: ["bash(grep *)", "bash(head *)"] } },
      { 'grep "a|b" /opt/f | head -3': "allow", 'grep "a|b" /opt/f | sh': "ask" },
    ));

  test("never covers a credential path", () =>
    expectVerdicts(
      { permissions: { bash: "allow", read_file: "allow" } },
      { "make install": "allow", "cat .env": "ask", "read_file .env": "ask", "read_file /opt/a": "allow" },
    ));

  test("for a path covers that path by whole segments, whichever tool writes it", () =>
    expectVerdicts(
      { permissions: { "write_file(docs/**)": "allow" } },
      {
        "write_file docs/new/.hidden.md": "allow",
        "replace_in_file docs/a.md": "allow",
        "echo a > docs/b.md": "allow",
        "write_file docs-old/a.md": "ask",
        "write_file docs/../a.md": "ask",
      },
    ));

  test("for a host covers no host that merely contains it", () =>
    expectVerdicts(
      { permissions: { "fetch_url(*.example.org)": "allow", "mcp__docs__*": "allow" } },
      {
        "fetch_url https://Docs.Example.org/a": "allow",
        "fetch_url https://docs.example.org.evil.test": "ask",
        mcp__docs__search: "allow",
        mcp__mail__send: "ask",
      },
    ));
});

describe("a deny rule", () => {
  const config: Config = {
    approval_mode: "allow",
    permissions: { "bash(git *)": "allow", "bash(git clean *)": "deny", "write_file(docs/**)": "deny" },
  };

  test.for([
    "git status && git clean -n",
    "git clean",
    "echo $(git clean -n)",
    "git -C . clean -n",
    "/usr/bin/git 'clean'  -n",
    "git >/dev/null clean -n",
    "A=1 nohup timeout 5 git clean -n",
    "sudo git clean -n",
    "bash -c 'git clean -n'",
    "echo . | xargs git clean -n",
    "git {clean,-n}",
    "git clean -n 'unclosed",
  ])("refuses %s and is named", async (command) => {
    const { verdict, text } = await policyFor(scratch, config).explain(command, { cwd: scratch.project });
    expect(verdict).toBe("deny");
    expect(text).toContain("bash(git clean *)");
  });

  test("makes a command ask when it may match once its variables are known", () =>
    expectVerdicts(config, { "git $ACTION": "ask", "$GIT clean": "ask", "git log $REF": "allow", "echo $X": "allow" }));

  test("for a path holds for every way of writing it", () =>
    expectVerdicts(config, {
      "replace_in_file docs/a.md": "deny",
      "sed -i s/a/b/ docs/a.md": "deny",
      "echo > docs/a.md": "deny",
      "cat docs/a.md": "allow",
    }));

  test("for a whole tool beats any pattern, and is found under the tool's other names", () =>
    expectVerdicts(
      { permissions: { "shell.exec": "deny", "bash(ls*)": "allow" } },
      { ls: "deny", "# nothing": "deny", "read_file f": "allow" },
    ));
});

test("an ask rule holds in allow mode, and a pattern outranks a rule for the whole tool", () =>
  expectVerdicts(
    { approval_mode: "allow", permissions: { bash: "ask", "bash(npm *)": "allow", "bash(npm install*)": "ask" } },
    { ls: "ask", "npm test": "allow", "npm install": "ask", "write_file a": "allow" },
  ));

test.for([
  ["ask", "allow ask ask ask allow ask ask ask"],
  ["edits", "allow ask allow ask allow ask ask ask"],
  ["review", "allow review review ask allow review review review"],
  ["allow", "allow allow allow allow allow allow allow allow"],
  ["deny", "allow deny deny deny deny deny deny deny"],
] as const)("%s mode gives each kind of call its verdict", async ([approval_mode, expected]) => {
  const files = ["read_file f", "read_file /opt/a", "write_file a", "write_file /opt/a"];
  const calls = [...files, "ls", "npm test", "fetch_url https://example.org", "mcp__a__b"];
  expect(Object.values(await verdicts(scratch, { approval_mode }, calls)).join(" ")).toBe(expected);
});

test("dangerous_tools makes even a read ask", () =>
  expectVerdicts(
    { approval_mode: "edits", dangerous_tools: ["read_file", "write_file"] },
    { "read_file f": "ask", "write_file a": "ask", "replace_in_file f": "allow" },
  ));

test("the way to allow a line names a rule for every part that asks", async () => {
  const { text } = await policyFor(scratch).explain("ls && npm test && git push", { cwd: scratch.project });
  expect(text).toContain('or "allow" in permissions for bash(npm test *) and bash(git push)');
});

test("a pattern with many stars is matched without backtracking", () => {
  expect(matchesCommand(`${"a*".repeat(200)}b`, "a".repeat(20_000))).toBe(false);
  expect(matchesCommand("ls \\*.ts", "ls a.ts")).toBe(false);
  expect(matchesCommand("npm run test:*", "npm run test:unit")).toBe(true);
});

test("however a write is nested among reads, the line asks", async () => {
  const nestings = [
    (inner: string) => `ls && ${inner}`,
    (inner: string) => `${inner} | head`,
    (inner: string) => `ls\n${inner}\nls`,
    (inner: string) => `( ${inner} ) 2>/dev/null`,
    (inner: string) => `{ ${inner}; }`,
    (inner: string) => `echo "a $( ${inner} )"`,
    (inner: string) => `x=$( ${inner} )`,
    (inner: string) => `cat <( ${inner} )`,
    (inner: string) => `cat <<< "$( ${inner} )"`,
    (inner: string) => `if ls; then ls; else ${inner}; fi`,
    (inner: string) => `for i in $( ${inner} ); do ls; done`,
    (inner: string) => `[ -n "$( ${inner} )" ]`,
    (inner: string) => `echo \${x:-$( ${inner} )}`,
    (inner: string) => `sh -c '${inner.replaceAll("'", "'\\''")}'`,
  ];
  const policy = policyFor(scratch);
  const property = fc.asyncProperty(fc.array(fc.constantFrom(...nestings), { maxLength: 5 }), async (layers) => {
    const line = layers.reduce((inner, nest) => nest(inner), "touch marker");
    expect((await policy.explain(`bash(${line})`, { cwd: scratch.project })).verdict).toBe("ask");
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("any jumble of shell syntax gets a verdict", async () => {
  const tokens = [
    ..."\"'`\\$(){}[]<>|&;*?~#=\n ",
    "ls",
    "cd ",
    "sh -c ",
    "<<E\n",
    "find -exec ",
    "git ",
    "sed ",
    "é😀",
  ];
  const policy = policyFor(scratch);
  const property = fc.asyncProperty(fc.array(fc.constantFrom(...tokens), { maxLength: 12 }), async (pieces) => {
    const { verdict } = await policy.explain(`bash(cat ${pieces.join("")})`, { cwd: scratch.project });
    expect(["allow", "ask", "deny"]).toContain(verdict);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
