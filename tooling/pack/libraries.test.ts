import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createScratch } from "@cambium/testkit";
import { afterAll, beforeAll, expect, test } from "vitest";
import { obtainSynapse } from "../matrix/obtain.ts";
import { register } from "../matrix/people.ts";
import { startSynapse } from "../matrix/synapse.ts";
import { command } from "./command.ts";
import { documentedExamples, exampleOf } from "./examples.ts";
import { OLD_NODE } from "./old-node.ts";
import { LIBRARIES, ROOT } from "./packages.ts";

const THIRD_PARTY = { zod: "4", openai: "7", "@modelcontextprotocol/server-filesystem": "2026.8.31" };
const INPUT = { "cli-2": "Hello.\n" };

const entriesOf = ({ name, exports }) => Object.keys(exports).map((subpath) => name + subpath.slice(1));
const aloneName = ({ folder }) => `${basename(folder)}-alone`;
const examples = [
  ...documentedExamples(),
  exampleOf("workers", readFileSync(join(import.meta.dirname, "workers.example.ts"), "utf8")),
];
const alone = LIBRARIES.map((library) =>
  exampleOf(
    aloneName(library),
    entriesOf(library)
      .map((entry) => `import "${entry}";\n`)
      .join(""),
  ),
);

const consumer = createScratch({ git: false });
const folderOf = (name) => join(consumer.root, "examples", name);
const writeJson = (file, value) => consumer.write(file, JSON.stringify(value));
afterAll(() => consumer.remove());

// Each example is a project of its own. With nothing hoisted, it and each library see only what they declare.
beforeAll(async () => {
  const tarballs = Object.fromEntries(LIBRARIES.map(({ name, tarball }) => [name, `file:${tarball}`]));
  const versions = { ...THIRD_PARTY, ...tarballs };
  for (const { name, code, needs } of [...examples, ...alone]) {
    expect(Object.keys(versions), `THIRD_PARTY has to give a version for ${name}`).toEqual(
      expect.arrayContaining(needs),
    );
    const dependencies = Object.fromEntries(needs.map((need) => [need, versions[need]]));
    writeJson(join(folderOf(name), "package.json"), { name, type: "module", dependencies });
    consumer.write(join(folderOf(name), "main.ts"), code);
  }
  writeJson(join(consumer.root, "package.json"), { private: true, devDependencies: { "@types/node": "24" } });
  writeJson(join(consumer.root, "pnpm-workspace.yaml"), {
    packages: ["examples/*"],
    hoist: false,
    overrides: tarballs,
    // It imports zod without declaring it.
    packageExtensions: { "@modelcontextprotocol/server-filesystem": { dependencies: { zod: THIRD_PARTY.zod } } },
  });
  await command(["pnpm", "install", "--prefer-offline", "--ignore-scripts", "--no-frozen-lockfile"], consumer.root);
});

test("the examples and every entry point's declarations type-check under strict settings", async () => {
  const compilerOptions = { strict: true, noEmit: true, target: "esnext", module: "nodenext", types: ["node"] };
  writeJson(join(consumer.root, "tsconfig.json"), { compilerOptions, include: ["examples/*/main.ts"] });
  const { stdout, stderr } = await consumer.run(join(ROOT, "node_modules/.bin/tsc"), [], { cwd: consumer.root });
  // The declarations of other people's packages are not ours to mend.
  const theirs = /^(\s|node_modules\/\.pnpm\/(?!@cambium))/;
  expect((stdout + stderr).split("\n").filter((line) => line && !theirs.test(line))).toEqual([]);
});

async function expectToRun({ name, prints }, env) {
  await using scratch = createScratch();
  const { code, stdout, stderr } = await scratch.run(join(folderOf(name), "main.ts"), [], { stdin: INPUT[name], env });
  expect(code, stderr).toBe(0);
  for (const text of prints) expect(stdout).toContain(text);
}

const needsHomeserver = ({ code }) => code.includes("MATRIX_SERVER");

test.each(examples.filter((each) => !needsHomeserver(each)))(
  "the example $name runs and prints what it says",
  (example) => expectToRun(example),
);

test.for(examples.filter(needsHomeserver))("the example $name runs against Synapse", async (example, { skip }) => {
  const python = await Promise.try(obtainSynapse).catch((error) => skip(`Synapse could not be obtained: ${error}`));
  await using synapse = await startSynapse(python);
  const { id, password } = await register(synapse.url, "example");
  await expectToRun(example, { MATRIX_SERVER: synapse.url, MATRIX_USER: id, MATRIX_PASSWORD: password });
});

test("every module of every library loads, also those that are loaded lazily", async () => {
  const script = join(consumer.root, "load.mjs");
  consumer.write(
    script,
    `import { globSync } from "node:fs";
    const files = globSync("node_modules/.pnpm/@cambium*/node_modules/@cambium/*/dist/**/*.js");
    for (const file of files) if (!file.endsWith(".worker.js")) await import("./" + file);
    console.log(files.length);`,
  );
  const { stdout, stderr } = await consumer.run(script, [], { cwd: consumer.root });
  expect(Number(stdout), stderr).toBeGreaterThan(LIBRARIES.length);
});

test.each(LIBRARIES)("under Node 20, $name says that it needs Node 24", async (library) => {
  expect(library.engines).toEqual({ node: ">=24.14" });
  const script = `for (const entry of process.argv.slice(1)) {
    await import(entry).then(() => console.log("loaded"), (error) => console.log(entry, error.message));
  }`;
  const args = ["--input-type=module", "--eval", script, ...entriesOf(library)];
  const { stdout } = await consumer.run(OLD_NODE, args, { cwd: folderOf(aloneName(library)) });
  const [main, ...others] = stdout.trim().split("\n");
  expect(main).toContain("Cambium's libraries need Node 24.14 or newer, and this is Node 20.");
  // An entry point that stands on nothing else has no reason to refuse.
  expect(others.filter((line) => !/^loaded$|need Node 24/.test(line))).toEqual([]);
});
