import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasBubblewrap, waitFor } from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import { agentStage, call } from "./agent-stage.ts";

const SLOW = { timeout: 120_000 };
const node = (id, more = {}) => ({ id, kind: "react", handoff: `Do ${id}.`, ...more });

async function planned(nodes, parent = "coder") {
  const stage = await agentStage();
  const context = `home/${process.getuid()}/agent/${parent}/session/default/context`;
  const plan = `${context}/plan.json`;
  writeFileSync(
    join(stage.root, plan),
    `\ufeff// By hand.\r\n${JSON.stringify({ version: 1, mode: "dag-react", nodes })}`,
  );
  const child = (name, file) => readFileSync(join(stage.root, context, "child", name, file), "utf8");
  return { ...stage, context, plan, child };
}

test("a plan is stepped through by hand, and of simultaneous claims one wins", SLOW, async () => {
  const { sh, attempt, plan, context, child } = await planned([
    { id: "plan", kind: "dag" },
    node("build", { child: "work-123", deps: ["plan"], requires: ["tool:fs.write"] }),
  ]);
  expect(await sh(`ctx schedule status ${plan} --done plan`)).toBe(
    "plan\tdag\tcoder\t-\t-\tmain\towned\tdone\nbuild\treact\tworker\twork-123\tdefault\tmain\towned\tready\n",
  );
  expect(await attempt(`ctx schedule run ${plan}`)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("--done plan"),
  });
  const folder = `${context}/child/work-123`;
  expect(await sh(`ctx schedule advance ${plan} --done plan`)).toBe(
    "handoff node=build child=work-123 status=pending agent=worker session=default model=main life=owned parent=agent:coder " +
      `parent_session=default plan=${plan} handoff=${folder}/handoff.md result=${folder}/result.md refs=${folder}/refs.jsonl\n`,
  );
  const claims = await attempt(`for each in 1 2 3 4; do ctx schedule claim ${plan} work-123 & done; wait`);
  expect([claims.stdout.match(/^claim /gm).length, claims.stderr.match(/already active/g).length]).toEqual([1, 3]);
  expect(await attempt("ctx agent wait coder work-123")).toMatchObject({ code: 1, stdout: "" });

  await sh(`ctx schedule result ${plan} work-123 done "implemented" --ref sum.js`);
  expect(await sh("ctx agent wait coder work-123 --session default; ctx agent children coder")).toBe(
    "work-123\tdone\tworker\tdefault\tmain\towned\nimplemented\nwork-123\tdone\tworker\tdefault\tdefault\tmain\towned\tidle\t-\n",
  );
  expect(child("work-123", "refs.jsonl")).toBe('{"type":"path","path":"sum.js"}\n');
});

test.runIf(hasBubblewrap())(
  "a parent hands a node over, and only its worker can claim it and report",
  SLOW,
  async () => {
    const { sh, server, results, plan, child } = await planned([
      { id: "plan", kind: "dag" },
      node("a", { deps: ["plan"] }),
    ]);
    async function as(agent, ...calls) {
      server.enqueue(
        { calls: calls.map((each) => (each.name ? each : call("tsh", { command: `schedule ${each}` }))) },
        "Done.",
      );
      await sh(`ctx send ${agent} go`);
      return results(calls.length).join("\n");
    }
    expect(
      await as("coder", `advance /ctx/${plan} --done plan`, call("bash", { command: `ctx schedule status ${plan}` })),
    ).toMatch(/^handoff node=a .*Call your tsh tool/s);
    expect(await as("architect", `claim ${plan} a`, `status ${plan}`)).toMatch(
      /handed to worker, not to you.*is coder's/s,
    );
    expect(await as("worker", `claim ${plan} a`, `result ${plan} a done It works.`)).toMatch(
      /^claim .*status=active.*\n\nDo a\.\s+result .*status=done/,
    );
    expect(child("a", "result.md")).toBe("It works.\n");
    await sh("ctx agent apply coder --tool fs.read");
    expect(await as("coder", `status ${plan}`)).toContain("policy does not allow schedule");
  },
);

describe.runIf(hasBubblewrap())("schedule run", () => {
  const write = (path) => ({ calls: [call("write_file", { path, content: path })] });

  test("has independent nodes under way at once, each as its agent, and then what depends on them", SLOW, async () => {
    const { start, sh, server, scratch, plan, child, sessionDir } = await planned([
      node("a"),
      node("b"),
      node("check", { agent: "reviewer", deps: ["a", "b"] }),
    ]);
    const answer = ({ text, results }) =>
      results.length > 0
        ? "Wrote it."
        : { ...write(`/workspace/${/Do (\w)\./.exec(text)[1]}.txt`), fault: { type: "hang" } };
    server.enqueue(answer, answer, answer, answer, "Both are fine.");
    const run = start(["schedule", "run", plan]);
    await server.waitForRequest(2);
    server.release();
    const { code, stderr } = await run.exited;
    expect([code, stderr]).toEqual([0, ""]);
    expect([scratch.read("a.txt"), scratch.read("b.txt")]).toEqual(["/workspace/a.txt", "/workspace/b.txt"]);
    expect(server.requests[0].system).toContain("You are worker.");
    expect(server.requests[4].system).toContain("You are reviewer.");
    expect(server.requests[4].text.match(/> Wrote it\./g)).toHaveLength(2);
    expect(child("check", "result.md")).toBe("Both are fine.\n");

    const jobs = ["a", "b"].map((name) => JSON.parse(child(name, "refs.jsonl")).id);
    const history = (await sh("ctx agent history worker"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(history.map(({ role }) => role).join()).toBe("user,assistant,tool,assistant,user,assistant,tool,assistant");
    expect(new Set(history.map(({ run }) => run))).toEqual(new Set(jobs));
    expect(await sh("ctx agent output reviewer; ctx agent trajectory reviewer")).toMatch(/^Both are fine\.\n.*ATIF/s);
    expect(readFileSync(join(sessionDir("worker"), "job", jobs[0], "latest.md"), "utf8")).toBe("Wrote it.\n");
  });

  test("runs the commands of independent nodes at once, while a second plan waits for the checkout", SLOW, async () => {
    const { start, sh, server, scratch, plan } = await planned([node("a"), node("b")]);
    const meet = (name) => `touch ${name}.here; until [ -e a.here -a -e b.here -a -e go ]; do sleep 0.1; done`;
    const answer = ({ text, results }) =>
      results.length > 0 ? "Met." : { calls: [call("bash", { command: meet(/Do (\w)\./.exec(text)[1]) })] };
    server.enqueue(answer, answer, answer, answer, "Second.", "Second.");
    const first = start(["schedule", "run", plan]);
    await waitFor(() => scratch.exists("a.here") && scratch.exists("b.here"));
    const other = plan.replace("coder", "architect");
    await sh(`cp $R/${plan} $R/${other}`);
    const second = start(["schedule", "run", other]);
    await waitFor(() => second.stderr.includes("Waiting for another job or plan"));
    expect(server.requests).toHaveLength(2);
    scratch.write("go", "");
    expect([(await first.exited).code, (await second.exited).code, server.requests.length]).toEqual([0, 0, 6]);
  });

  test("gives a worker no more than the plan's parent has, and stops it at max_steps", SLOW, async () => {
    const { attempt, server, scratch, plan, child, results } = await planned([node("a", { max_steps: 2 })], "reviewer");
    server.enqueue(write("a.txt"), write("a.txt"));
    expect((await attempt(`ctx schedule run ${plan}`)).code).toBe(1);
    expect(results(1)[0]).toContain("agent/reviewer.d/perm rules out write");
    expect([scratch.exists("a.txt"), child("a", "status")]).toEqual([false, "error\n"]);
    expect(child("a", "result.md")).toContain("is incomplete");
  });

  test.each([
    ["SIGINT", "cancelled"],
    ["SIGKILL", "indeterminate"],
  ])("does not run a node again after %s", SLOW, async (signal, state) => {
    const { start, attempt, server, plan, child } = await planned([node("a")]);
    server.enqueue({ text: "Late.", fault: { type: "hang" } });
    const run = start(["schedule", "run", plan]);
    await server.waitForRequest(1);
    await waitFor(() => child("a", "refs.jsonl") !== "");
    run.kill(signal);
    await run.exited;
    expect((await attempt(`ctx schedule run ${plan}`)).code).toBe(1);
    expect(child("a", "result.md")).toContain(`is ${state}`);
    expect(server.requests).toHaveLength(1);
  });
});
