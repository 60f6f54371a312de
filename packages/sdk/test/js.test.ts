import { createScratch, hasBubblewrap, type Reply, startModelServer } from "@cambium/testkit";
import { expect, test } from "vitest";
import { createSession, type SessionOptions } from "../src/index.ts";

const js = (code: string): Reply => ({ calls: [{ name: "run_js", arguments: { code } }] });

async function converse(script: Reply[], options: SessionOptions) {
  await using scratch = createScratch({ git: false });
  await using server = await startModelServer({ script: [...script, "done"] });
  const model = { provider: "anthropic", model: "scripted", baseUrl: server.baseUrl("anthropic"), apiKey: "dummy" };
  await using session = await createSession({ ...model, cwd: scratch.project, ...options });
  await session.turn("go");
  expect(server.refusals).toEqual([]);
  return { first: server.requests[0]?.text, results: server.requests.at(-1)?.results.map(({ text }) => text) ?? [] };
}

test("the model is told of an embedder's objects, and changes them once that is approved", async () => {
  const objects = { orders: [{ total: 120 }] };
  const answers = [false, true];
  const { first } = await converse([js("orders.length = 0"), js("orders[0].large = true")], {
    js: { objects },
    approve: () => answers.shift() ?? false,
  });
  expect(first).toContain("orders: Array(1) [ { total: 120 } ]");
  expect(objects).toEqual({ orders: [{ total: 120, large: true }] });
});

test("the host's cap is asked before each run, and closing the session ends the worker", async () => {
  const caps = [60, 0.05, 0];
  const { results } = await converse([js("process.pid"), js("await new Promise(() => {})"), js("1")], {
    js: { timeoutCap: () => caps.shift() ?? 0 },
    approve: () => true,
  });
  expect(results.slice(1)).toEqual([
    expect.stringContaining("Timed out after 0.05 s"),
    expect.stringContaining("no time left"),
  ]);
  expect(() => process.kill(Number(results[0]?.replace("[r1] ", "")), 0)).toThrow("ESRCH");
});

test.runIf(hasBubblewrap())("an unbundled worker finds its own code inside the sandbox", async () => {
  const { results } = await converse([js("const n: number = 2; n * 3")], { config: { approval_mode: "sandbox" } });
  expect(results).toEqual(["[r1] 6"]);
});
