import { expect, test } from "vitest";
import { bash, stage } from "./start.ts";

const nested = (depth: number): string => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");
const LAUGHS = `a0: &a0 [x]\n${lines(12, (at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`)}`;
const STARRY = `${"*a".repeat(30)}*b`;
const [JSON_FILE, YAML_FILE] = [".cambium/config.json", ".cambium/config.yaml"];

test.each([
  ["a file of 2 MB", JSON_FILE, " ".repeat(2e6), "larger than 1 MiB"],
  ["JSON 65 levels deep", JSON_FILE, nested(65), "the limit is 64 levels"],
  ["JSON with a comment, 100,000 levels deep", JSON_FILE, `//\n${nested(100_000)}`, "the limit is 64 levels"],
  ["YAML 10,000 levels deep", YAML_FILE, `a: ${"[".repeat(10_000)}${"]".repeat(10_000)}`, "the limit is 64 levels"],
  ["YAML that holds itself", YAML_FILE, "a: &a\n  b: *a", "the limit is 64 levels"],
  ["YAML whose aliases multiply", YAML_FILE, LAUGHS, "expands its aliases more than 100 times"],
  ["YAML of 90,000 keys", YAML_FILE, lines(90_000, (at) => `k${at}: 1`), "too many keys"],
  ["a path pattern that would backtrack", JSON_FILE, `{"denied_paths": ["${STARRY}"]}`, "too many wildcards"],
  ["such a rule", JSON_FILE, `{"permissions": {"read_file(${STARRY})": "ask"}}`, "too many wildcards"],
  ["1,001 denied paths", JSON_FILE, JSON.stringify({ denied_paths: Array(1001).fill("a") }), "1000 items"],
  ["a providers file 100,000 levels deep", "../home/cambium/providers.json", nested(100_000), "nested too deeply"],
])("%s is refused in one line that names the file", async (_, file, content, reason) => {
  const { run, server } = await stage([], { git: false, files: { [file]: content } });
  const { code, stderr } = await run(["-p", "Hello."]);
  expect(stderr).toMatch(/^cambium: .*(config|providers)\.(json|yaml).*\n$/);
  expect(stderr).toContain(reason);
  expect([code, server.requests.length]).toEqual([2, 0]);
});

test("of 80,000 unknown keys, twenty are named", async () => {
  const files = { [JSON_FILE]: `{${lines(80_000, (at) => `"k${at}":1,`)}"last":1}` };
  const { code, stderr } = await (await stage(["Hi."], { git: false, files })).run(["-p", "Hello."]);
  expect([code, stderr.match(/Unknown key /g)?.length]).toEqual([0, 20]);
  expect(stderr).toContain("ignored too: 79981.");
});

test("a call past a limit is answered with the reason, and the turn goes on", async () => {
  const cases = [
    [{ name: "read_file", arguments: nested(20_000) }, "nested more than 64 levels"],
    [{ name: "list_files", arguments: { glob: STARRY } }, "too many wildcards"],
    [bash(`echo ${"$(".repeat(5000)}ls${")".repeat(5000)}`), "cannot be parsed"],
    [bash(`${"ls&&".repeat(2000)}ls`), "cannot be parsed"],
    [bash(`echo ${"x".repeat(20_000)}`), "over 20,000 characters"],
    [bash(`cat ${"{a,b}".repeat(200)}`), "Refused"],
  ] as const;
  const script = [...cases.map(([call]) => ({ calls: [call] })), "Done."];
  const { run, server } = await stage(script, { git: false, files: { ["a".repeat(80)]: "" } });
  const { code } = await run(["-p", "Go.", "--approval-mode", "ask"]);
  expect([code, server.refusals]).toEqual([0, []]);
  expect(server.requests.slice(1).map(({ lastText }) => lastText)).toEqual(
    cases.map(([, reason]) => expect.stringContaining(reason)),
  );
});

test("too much piped input, and too many options, are refused before any request", async () => {
  const { run, server } = await stage([], { git: false });
  expect((await run(["-p", "Read."], { stdin: "x".repeat(11e6) })).stderr).toContain("over 10 MiB");
  expect((await run(["-p", `/spawn x${" --preset work".repeat(7000)}`])).stderr).toContain("More than 20 options");
  expect(server.requests).toEqual([]);
});

test("a plan of too many nodes, and a plan or profile that is too deep, are refused", async () => {
  const { run, scratch } = await stage([], { git: false, files: { "agent.yaml": LAUGHS } });
  await run(["bootstrap"]);
  const plan = `${scratch.cambiumHome}/ctx/home/${process.getuid?.()}/agent/coder/session/default/context/plan.json`;
  const nodes = Array.from({ length: 1001 }, (_, at) => ({ id: `n${at}`, kind: "dag" }));
  for (const [content, reason] of [
    [JSON.stringify({ version: 1, mode: "dag-react", nodes }), "1000 items"],
    [nested(100_000), "the limit is 64 levels"],
  ]) {
    scratch.write(plan, content);
    expect((await run(["schedule", "status", plan])).stderr).toContain(reason);
  }
  expect((await run(["agent", "new", "--from", "agent.yaml"])).stderr).toContain("expands its aliases");
});
