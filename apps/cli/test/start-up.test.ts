import { cpSync, globSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const APP = join(import.meta.dirname, "..");
const RECORDER = `
const vm = require("node:vm");
const chunks = [];
vm.Script = class extends vm.Script {
  constructor(text, options) {
    super(text, options);
    chunks.push({ name: require("node:path").basename(options.filename), compiled: this.cachedDataRejected !== false });
  }
};
process.on("exit", () =>
  require("node:fs").writeFileSync(__filename + ".json", JSON.stringify({ chunks, builtins: process.moduleLoadList })));`;

async function loadedBy(args, wire, program = join(APP, "bin/cambium.js")) {
  const { scratch, server } = await stage(["Done."], { wire });
  const recorder = join(scratch.root, "recorder.cjs");
  writeFileSync(recorder, RECORDER);
  const env = { NODE_OPTIONS: `--require ${recorder}` };
  expect((await scratch.run(program, args, { server, wire, env })).code).toBe(0);
  const { chunks, builtins } = JSON.parse(readFileSync(`${recorder}.json`, "utf8"));
  return { chunks, builtins: builtins.join("\n") };
}

/** A copy of the program as it is installed, which has no bytecode. */
async function installed() {
  const { scratch } = await stage([]);
  const folder = join(scratch.root, "cambium");
  for (const part of ["bin", "dist", "package.json"])
    cpSync(join(APP, part), join(folder, part), { recursive: true, filter: (path) => !path.endsWith("bytecode") });
  symlinkSync(join(APP, "node_modules"), join(folder, "node_modules"), "junction");
  return { program: join(folder, "bin/cambium.js"), bytecode: join(folder, "dist/bytecode") };
}

test.each(["anthropic", "responses", "chat"])(
  "a prompt on the %s wire loads few chunks, all from bytecode, and no undici",
  async (wire) => {
    const { chunks, builtins } = await loadedBy(["-p", "Hello"], wire);

    expect(chunks.length).toBeGreaterThan(3);
    expect(chunks.length).toBeLessThan(20);
    expect(chunks.filter(({ compiled }) => compiled)).toEqual([]);
    expect(builtins).toContain("NativeModule http");
    expect(builtins).not.toMatch(/undici|http2/);
  },
);

test("--version loads nothing of a session", async () => {
  const { chunks, builtins } = await loadedBy(["--version"], "chat");

  expect(chunks.map(({ name }) => name).join()).toMatch(/^cambium-(?!.*(session|schemas))/);
  expect(builtins).not.toMatch(/crypto|child_process/);
});

test("an installation works at its first start, and makes the bytecode that later ones use", async () => {
  const { program, bytecode } = await installed();
  const made = (folder) => globSync("**/*.js", { cwd: folder }).length;

  expect((await loadedBy(["-p", "Hello"], "chat", program)).chunks).toEqual([]);
  await waitFor(() => made(bytecode) === made(join(APP, "dist/bytecode")));

  const { chunks } = await loadedBy(["-p", "Hello"], "chat", program);
  expect(new Set(chunks.map(({ compiled }) => compiled))).toEqual(new Set([false]));
});

test("an installation that cannot hold bytecode works without", async () => {
  const { program, bytecode } = await installed();
  writeFileSync(bytecode, "");

  expect((await loadedBy(["-p", "Hello"], "chat", program)).chunks).toEqual([]);
});

test("under V8 flags that the bytecode was not made for, what a first session caches serves the next", async () => {
  const steps = Array.from({ length: 5 }, (_, step) => ({ calls: [bash(`echo ${step} | cat`)] }));
  const { scratch, run } = await stage([...steps, "Done.", "Again."]);
  const env = { NODE_COMPILE_CACHE: join(scratch.root, "cache"), NODE_OPTIONS: "--stack-trace-limit=20" };
  await run(["-p", "Count", ...ALLOW], { env });

  const { stderr } = await run(["-p", "Hello"], { env: { ...env, NODE_DEBUG_NATIVE: "COMPILE_CACHE" } });

  expect(stderr).toMatch(/dist\/schemas-\S+ was accepted/);
  expect(stderr).not.toContain("was rejected");
});
