import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const RECORDER = `
const { registerHooks } = require("node:module");
const files = [];
registerHooks({ load: (url, context, next) => (files.push(url), next(url, context)) });
process.on("exit", () =>
  require("node:fs").writeFileSync(__filename + ".json", JSON.stringify({ files, builtins: process.moduleLoadList })));`;

async function loadedBy(args, wire) {
  const { scratch, run } = await stage(["Done."], { wire });
  const recorder = join(scratch.root, "recorder.cjs");
  writeFileSync(recorder, RECORDER);
  expect((await run(args, { env: { NODE_OPTIONS: `--require ${recorder}` } })).code).toBe(0);
  const { files, builtins } = JSON.parse(readFileSync(`${recorder}.json`, "utf8"));
  return { chunks: files.filter((url) => url.includes("/apps/cli/dist/")), builtins: builtins.join("\n") };
}

test.each(["anthropic", "responses", "chat"])(
  "a prompt on the %s wire loads few chunks and no undici",
  async (wire) => {
    const { chunks, builtins } = await loadedBy(["-p", "Hello"], wire);

    expect(chunks.length).toBeGreaterThan(3);
    expect(chunks.length).toBeLessThan(20);
    expect(builtins).toContain("NativeModule http");
    expect(builtins).not.toMatch(/undici|http2/);
  },
);

test("--version loads nothing of a session", async () => {
  const { chunks, builtins } = await loadedBy(["--version"], "chat");

  expect(chunks.join()).toContain("cambium.js");
  expect(chunks.join()).not.toMatch(/session|schemas/);
  expect(builtins).not.toMatch(/crypto|child_process/);
});

test("the code that a first session caches serves the next, although that session changed V8's flags", async () => {
  const steps = Array.from({ length: 5 }, (_, step) => ({ calls: [bash(`echo ${step} | cat`)] }));
  const { scratch, run } = await stage([...steps, "Done.", "Again."]);
  const env = { NODE_COMPILE_CACHE: join(scratch.root, "cache") };
  await run(["-p", "Count", ...ALLOW], { env });

  const { stderr } = await run(["-p", "Hello"], { env: { ...env, NODE_DEBUG_NATIVE: "COMPILE_CACHE" } });

  expect(stderr).toMatch(/dist\/schemas-\S+ was accepted/);
  expect(stderr).not.toContain("was rejected");
});
