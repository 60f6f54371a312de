import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ALLOW, stage } from "./start.ts";

const PROCESSES = 20;
const STEPS = 5;

test("twenty processes share a new data folder and one project with no lock error, and nothing is lost", async () => {
  const arrived = new Set<string>();
  const { run, scratch, server } = await stage(async ({ text, results }) => {
    const name = /worker\d+/.exec(text)?.[0] ?? "";
    arrived.add(name);
    // None begins to write until all are there, however slowly they start.
    await waitFor(() => arrived.size === PROCESSES, { timeoutMs: 150_000 });
    if (results.length === STEPS) return `${name} is done.`;
    return { calls: [{ name: "write_file", arguments: { path: `${name}.txt`, content: "x", append: true } }] };
  });
  const names = Array.from({ length: PROCESSES }, (_, index) => `worker${index}`);
  const working = Promise.all(names.map((name) => run(["--session", name, "-p", `You are ${name}.`, ...ALLOW])));
  await server.waitForRequest(1);
  const [runs, ...readers] = await Promise.all([
    working,
    run(["sessions", "list"]),
    run(["sessions", "search", "You"]),
  ]);

  expect(runs.map(({ code, stdout }) => [code, stdout])).toEqual(names.map((name) => [0, `${name} is done.\n`]));
  expect([...runs, ...readers].map(({ stderr }) => stderr).join("")).not.toMatch(/lock|busy|warning|could not/i);
  expect(readers.map(({ code }) => code)).toEqual([0, 0]);
  expect(names.map((name) => scratch.read(`${name}.txt`))).toEqual(names.map(() => "x".repeat(STEPS)));
  expect((await run(["sessions", "list"])).stdout.match(/\bworker\d+ /g)).toHaveLength(PROCESSES);
  expect((await run(["audit", "verify"])).code).toBe(0);
}, 240_000);
