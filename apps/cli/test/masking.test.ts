import { expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const SECRET = "Zq7-deploy-credential-41x";
const env = { DEPLOY_TOKEN: SECRET };

test.each(["text", "json"])("%s output is masked, and the model and the tools get the real text", async (output) => {
  const script = [{ text: `Using ${SECRET}`, calls: [bash(`echo ${SECRET} | tee out; false`)] }, `It is ${SECRET}.`];
  const { run, server, scratch } = await stage(script);
  const { stdout, stderr, code } = await run(["-p", `${"x".repeat(50)} ${SECRET}`, "--output", output, ...ALLOW], {
    env,
  });
  expect(code).toBe(0);
  expect(stdout).toContain("It is [masked].");
  expect(stdout + stderr).not.toContain("Zq7-");
  expect(server.requests[1].results[0].text).toContain(SECRET);
  expect(scratch.read("out")).toBe(`${SECRET}\n`);
  const listed = await run(["--list", "--output", output], { env });
  expect(listed.stdout).toContain("x [masked]");
});

test("a secret that the cap on output cuts in half is masked on both sides", async () => {
  const { run, server } = await stage([{ calls: [bash("cat long")] }, "ok"], {
    files: { long: SECRET.repeat(100) },
    config: { tool_output_caps: { bash: { max_chars: 150 } } },
  });
  const { events } = await run(["-p", "go", "--output", "json", ...ALLOW], { env });
  expect(server.requests[1].results[0].text).toContain("Zq7-deploy\n[");
  expect(events.find(({ type }) => type === "tool_result").text).toMatch(/^(\[masked\])+\n\[.*\]\n(\[masked\])+$/);
});

test("errors are masked, the provider's and those before any session", async () => {
  const { run } = await stage([{ fault: { type: "status", status: 400, message: `Bad ${SECRET}` } }]);
  expect((await run(["-p", "go"], { env })).stderr).toContain("Bad [masked]");
  expect((await run(["-p", "go", SECRET], { env })).stderr).toContain('Unexpected argument "[masked]"');
});

test("an attached prompt is masked too", async () => {
  const { run, start, server } = await stage([{ fault: { type: "hang" } }]);
  const owner = start(["--session", "k", "-p", "wait"], { env });
  await server.waitForRequest(1);
  const { stdout } = await run(["--session", "k", "--attach", "-p", `/config ${SECRET}`, "--output", "json"], { env });
  owner.kill("SIGTERM");
  await owner.exited;
  expect(stdout).toContain('no setting \\"[masked]');
});
