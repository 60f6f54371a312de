import { rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { advance, claim, finish, loadPlan, runPlan, statusRow, stepsOf } from "../src/plans/index.ts";
import { graphFault } from "../src/plans/plan.ts";
import { seeded, treeRig } from "./tree-rig.ts";

const lock = async (_file, work) => work();
const node = (id, deps = [], more = {}) => ({ id, kind: "react", handoff: `Do ${id}.`, deps, ...more });

function planned(nodes, parent = "coder") {
  const rig = treeRig();
  const context = `home/1000/agent/${parent}/session/default/context`;
  const save = (given) =>
    rig.write(`${context}/plan.json`, JSON.stringify({ version: 1, mode: "dag-react", nodes: given }));
  save(nodes);
  const load = () =>
    loadPlan(rig.tree, `${context}/plan.json`, { cwd: rig.base, parse: async (_, text) => JSON.parse(text) });
  return { ...rig, context, save, load };
}

test.each([
  [[node("a", ["b"]), node("b", ["a"])], /cycle: a → b → a/],
  [[node("a", ["z"])], /"a" depends on "z"/],
  [[node("a"), node("b", [], { child: "a" })], /"a" is used twice/],
  [[node("a", [], { child: "../x" })], /not a valid child name/],
  [[{ id: "a", kind: "react", child: "c" }], /needs a "handoff"/],
  [[node("a", [], { depends: [] })], /nodes\[0\].*"depends"/],
  [[node("a", [], { requires: ["fs.read", "tool:fs.write"] })], /requires tool:fs.write, which reviewer lacks/],
  [[node("a", [], { requires: [{ class: "shared", name: "s", permission: "read" }] })], /requires shared:s:read/],
])("a faulty plan is refused by name: %#", async (nodes, message) => {
  await expect(planned(nodes, "reviewer").load()).rejects.toThrow(message);
});

test("a graph is accepted exactly when its nodes can be put in order", () => {
  const random = seeded(5);
  for (let round = 0; round < 500; round++) {
    const nodes = [..."abcde"].map((id) => ({ id, deps: [..."abcde"].filter(() => random(7) === 0) }));
    const done = new Set();
    for (const _ of nodes) for (const { id, deps } of nodes) if (deps.every((dep) => done.has(dep))) done.add(id);
    expect(graphFault(nodes) === undefined).toBe(done.size === nodes.length);
  }
});

test("a missing backing agent gets no defaults, and nothing is handed over", async () => {
  const { load, snapshot } = planned([node("a"), node("b", [], { agent: "ghost" })]);
  const [plan, before] = [await load(), snapshot()];
  expect(stepsOf(plan, []).map((step) => statusRow(plan, step))).toEqual([
    "a\treact\tworker\ta\tdefault\tmain\towned\tready",
    "b\treact\tghost\tb\tdefault\t-\t-\tready",
  ]);
  await expect(advance(plan, [], lock)).rejects.toThrow(/backing agent "ghost"/);
  expect(snapshot()).toEqual(before);
});

test("a hand-off is never rewritten, and a final state is never undone", async () => {
  const { load, save, read, context } = planned([node("a")]);
  await advance(await load(), [], lock);
  save([node("a", [], { handoff: "Something else." })]);
  const plan = await load();
  await advance(plan, [], lock);
  expect(read(`${context}/child/a/handoff.md`)).toBe("Do a.\n");
  for (const _ of "twice") await finish(plan.context, "a", { status: "done", text: "ok" }, lock);
  await expect(claim(plan.context, "a", lock)).rejects.toThrow(/already done/);
  await expect(finish(plan.context, "a", { status: "error", text: "no" }, lock)).rejects.toThrow(/result stands/);
  expect(read(`${context}/child/a/result.md`)).toBe("ok\n");
});

test("a link in a child's folder is not followed", async () => {
  const { load, at, context } = planned([node("a")]);
  const plan = await load();
  await advance(plan, [], lock);
  rmSync(at(`${context}/child/a/status`));
  symlinkSync(at("agent/coder.d/status"), at(`${context}/child/a/status`));
  expect(() => stepsOf(plan, [])).toThrow(/is a link/);
});

test("a run keeps to its capacity, passes reports on, and leaves what depends on a failure", async () => {
  const plan = await planned([node("a"), node("b"), node("bad"), node("c", ["a", "b"]), node("d", ["bad"])]).load();
  const tasks = [];
  let [active, most] = [0, 0];
  const workforce = {
    capacity: 2,
    async start({ task }) {
      most = Math.max(most, ++active);
      return String(tasks.push(task) - 1);
    },
    async outcome(job) {
      await new Promise(setImmediate);
      active--;
      return { status: tasks[job] === "Do bad." ? "error" : "done", text: `Report ${job}` };
    },
  };
  const steps = await runPlan(plan, { done: [], lock, workforce, signal: new AbortController().signal, onChange() {} });
  expect(steps.map(({ state }) => state)).toEqual(["done", "done", "error", "done", "blocked"]);
  expect(most).toBe(2);
  expect(tasks.at(-1)).toMatch(/^Do c\.[\s\S]*> Report 0[\s\S]*> Report 1$/);
});
