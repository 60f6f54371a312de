import { parseJsonLines } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

test("each format holds the task and its diff, and no credential, even one that is named only later", async () => {
  const [secret, late] = ["hunter2hunter2hunter2", "l4te-n4med-v4lue"];
  const env = { DEPLOY_TOKEN: secret };
  const { run } = await stage([
    { calls: [bash(`echo ${secret}`), { name: "write_file", arguments: { path: "a.txt", content: "added line\n" } }] },
    `Done. The password = "${late}" works.`,
  ]);
  await run(["-p", `${"Deploy it. ".repeat(6)}With ${secret} and ${late}`, ...ALLOW], { env });
  const formats = ["markdown", "html", "atif", "jsonl"];
  const exports = await Promise.all(formats.map((format) => run(["export", "--format", format], { env })));
  for (const { code, stdout, stderr } of exports) {
    expect([code, stderr]).toEqual([0, ""]);
    expect(stdout).toContain("With [masked] and [masked]");
    expect(stdout).toContain("+added line");
    expect(stdout).not.toMatch(/hunter2|l4te/);
  }
  expect(JSON.parse(exports[2].stdout).steps.map(({ source }) => source)).toEqual(
    expect.arrayContaining(["system", "user", "agent"]),
  );
  expect(parseJsonLines(exports[3].stdout)[0]).toMatchObject({ type: "session", kind: "main" });
  for (const args of [["nobody"], ["--format", "pdf"]]) expect((await run(["export", ...args])).code).toBe(2);
});
