import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const APP = join(import.meta.dirname, "..");
const THIS_NODE = `${process.version}-${process.platform}-${process.arch}`;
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
  const bytecode = join(folder, "dist/bytecode", THIS_NODE);
  const compiled = () => waitFor(() => existsSync(bytecode) && !existsSync(`${bytecode}.part`));
  return { program: join(folder, "bin/cambium.js"), dist: join(folder, "dist"), bytecode, compiled };
}

async function expectAllFromBytecode(program) {
  const { chunks } = await loadedBy(["-p", "Hello"], "chat", program);
  expect(new Set(chunks.map(({ compiled }) => compiled))).toEqual(new Set([false]));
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

test.each([
  ["24.13.0", 2],
  ["24.14.0", 1],
  ["26.0.0", 1],
])("under Node %s a start takes %i processes", async (version, processes) => {
  const { scratch, run } = await stage([]);
  const disguise = `console.log("started");
    if (!process.send) Object.defineProperty(process.versions, "node", { value: "${version}" });`;
  scratch.write("disguise.cjs", disguise);

  const { stdout } = await run(["--version"], { env: { NODE_OPTIONS: "--require ./disguise.cjs" } });

  expect(stdout).toMatch(new RegExp(`^(started\\n){${processes}}cambium `));
});

test("every chunk runs in strict mode, as its sources do", () => {
  const chunks = globSync(join(APP, "dist/*-????????.js"));

  expect(chunks.length).toBeGreaterThan(100);
  expect(chunks.filter((file) => !readFileSync(file, "utf8").startsWith('"use strict";'))).toEqual([]);
});

test("an installation works at its first start, and makes the bytecode that later ones use", async () => {
  const { program, compiled } = await installed();

  expect((await loadedBy(["-p", "Hello"], "chat", program)).chunks).toEqual([]);
  await compiled();

  await expectAllFromBytecode(program);
});

test.each([
  ["empty", "cambium-????????.js", () => ""],
  ["damaged within", "schemas-*.js", (bytes) => bytes.fill(0, 80_000, 96_000)],
  ["cut short", "session-*.js", (bytes) => bytes.subarray(0, 1000)],
])("bytecode that is %s is not run, and is made again", async (_, pattern, damage) => {
  const { program, bytecode, compiled } = await installed();
  cpSync(join(APP, "dist/bytecode", THIS_NODE), bytecode, { recursive: true });
  const [file] = globSync(join(bytecode, pattern));
  writeFileSync(file, damage(readFileSync(file)));

  await loadedBy(["-p", "Hello"], "chat", program);
  await compiled();

  await expectAllFromBytecode(program);
});

test("a version that was unpacked over an older one replaces that one's bytecode", async () => {
  const { program, dist, bytecode, compiled } = await installed();
  mkdirSync(bytecode, { recursive: true });
  for (const folder of [dist, bytecode]) writeFileSync(join(folder, "cambium-00000000.js"), "process.exit(3)");

  await loadedBy(["--version"], "chat", program);
  await compiled();

  expect(existsSync(join(bytecode, "cambium-00000000.js"))).toBe(false);
  await expectAllFromBytecode(program);
});

test("one compiler runs at a time, and one that was killed is followed by another after a while", async () => {
  const { program, bytecode, compiled } = await installed();
  mkdirSync(`${bytecode}.part`, { recursive: true });
  expect((await loadedBy(["--version"], "chat", program)).builtins).not.toContain("child_process");

  utimesSync(`${bytecode}.part`, 0, 0);
  await loadedBy(["--version"], "chat", program);
  await compiled();

  await expectAllFromBytecode(program);
});

test("an installation that cannot hold bytecode works without", async () => {
  const { program, dist } = await installed();
  writeFileSync(join(dist, "bytecode"), "");

  expect((await loadedBy(["-p", "Hello"], "chat", program)).chunks).toEqual([]);
});

test("a program whose files an upgrade has taken away says so", async () => {
  const { program, dist, bytecode } = await installed();
  cpSync(join(APP, "dist/bytecode", THIS_NODE), bytecode, { recursive: true });
  for (const file of globSync(join(dist, "help-*.js"))) rmSync(file);
  const { scratch } = await stage([]);

  const { stderr } = await scratch.run(program, ["--help"]);

  expect(stderr).toMatch(/upgraded or removed while it ran.*Start it again/);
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
