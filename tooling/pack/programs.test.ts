import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createScratch, SAMPLE_FIX, startModelServer, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { connect, SERVING } from "../../apps/bot/test/stage.ts";
import { nodePackage } from "../../apps/cli/bin/relaunch.mjs";
import { copyRepository } from "./clone.ts";
import { command, outsideNpm } from "./command.ts";
import { OLD_PATH } from "./old-node.ts";
import { PROGRAMS, ROOT } from "./packages.ts";

const THIS_NODE = `${process.version}-${process.platform}-${process.arch}`;
const call = (name, input) => ({ calls: [{ name, arguments: input }] });

/** Installs as a user with Node 20 would, from an empty folder, and gives the prefix. */
async function installGlobally(scratch, what) {
  const [empty, prefix] = [join(scratch.root, "empty"), join(scratch.root, "préfixe 形成層")];
  mkdirSync(empty);
  const env = { ...outsideNpm(), PATH: OLD_PATH };
  await command(["npm", "install", "--global", "--prefix", prefix, "--prefer-offline", what], empty, env);
  return prefix;
}

/** Between them, the steps load every binary that the package depends on, and its workers. */
async function expectToWork(bin, commit) {
  await using server = await startModelServer({
    script: [
      ...SAMPLE_FIX.map((each) => ({ calls: [each] })),
      call("bash", { command: 'for word in one two; do echo "<$word>"; done' }),
      call("run_js", { code: "6 * 7" }),
      "Fixed.",
      "The bot is here.",
    ],
  });
  await using scratch = createScratch({ config: { ...SERVING, approval_mode: "allow" } });
  const options = { server, env: { PATH: OLD_PATH } };

  for (const name of ["cambium", "cambium-bot"]) {
    const { stdout } = await scratch.run(join(bin, name), ["--version"], options);
    expect(stdout.replace(/\d{4}-\d\d-\d\d/, "DATE")).toBe(`${name} ${PROGRAMS.version} (${commit}, built DATE)\n`);
  }

  const run = await scratch.run(join(bin, "cambium"), ["-p", "Fix the test.", "--output", "json"], options);
  expect(run.result, run.stderr).toMatchObject({ status: "done", text: "Fixed." });
  expect(run.events.filter(({ type }) => type === "tool_result").map(({ ok, text }) => ok && text)).toEqual(
    ["sum.js", "a - b", "sum.js", "1 test passed", "<two>", "42"].map((text) => expect.stringContaining(text)),
  );

  const bot = await connect(scratch.start(join(bin, "cambium-bot"), [], options));
  expect(await bot.ask("chat", "Are you there?")).toBe("The bot is here.");
  expect(await bot.kill("SIGTERM")).toMatchObject({ code: 0 });
  expect(server.refusals).toEqual([]);
}

/** The compiler that a first start leaves in the background has to end before its folder is deleted. */
function compiled(dist) {
  const bytecode = join(dist, "bytecode", THIS_NODE);
  return waitFor(() => existsSync(bytecode) && !existsSync(`${bytecode}.part`));
}

const commitOf = async (folder) => (await command(["git", "rev-parse", "--short", "HEAD"], folder)).trim();

test("the tarball alone gives both programs under Node 20, which say what they need if their own Node is gone", async () => {
  await using scratch = createScratch({ git: false });
  const prefix = await installGlobally(scratch, PROGRAMS.tarball);
  const installed = join(prefix, "lib/node_modules/cambium");

  // A file in the folder's place keeps even root from writing bytecode.
  writeFileSync(join(installed, "dist/bytecode"), "", { flag: "wx" });
  await expectToWork(join(prefix, "bin"), await commitOf(ROOT));
  rmSync(join(installed, "dist/bytecode"));

  const start = () => scratch.run(join(prefix, "bin/cambium"), ["--version"], { env: { PATH: OLD_PATH } });
  expect((await Promise.all(Array.from({ length: 20 }, start))).filter(({ code }) => code !== 0)).toEqual([]);
  await compiled(join(installed, "dist"));
  await expectToWork(join(prefix, "bin"), await commitOf(ROOT));

  expect(readdirSync(installed)).toEqual(expect.arrayContaining(["LICENSE", "README.md", "config.schema.json"]));
  const licences = readFileSync(join(installed, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["zod", "react", "openai", "@anthropic-ai/sdk", "matrix-js-sdk"]) {
    expect(licences).toMatch(new RegExp(`^${name} [\\d.]+ \\(.+\\)\\n\\n(?!By )`, "m"));
  }

  rmSync(join(installed, "node_modules", nodePackage()), { recursive: true });
  // A project's own `node` package may be no newer than the host's.
  scratch.write(join(prefix, "lib/node_modules/node/package.json"), '{ "version": "20.0.0" }');
  scratch.write(join(prefix, "lib/node_modules/node/bin/node"), "");
  expect(await start()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^cambium: Node 24\.14 or newer is needed and this is v20\..*\n$/),
  });
});

test("an install from git gives both programs under Node 20", async () => {
  await using scratch = createScratch({ git: false });
  const repository = await copyRepository(scratch);
  const prefix = await installGlobally(scratch, `git+${pathToFileURL(repository)}`);
  await expectToWork(join(prefix, "bin"), await commitOf(repository));
  await compiled(join(prefix, "lib/node_modules/cambium-monorepo/apps/cli/dist"));
});

test("this platform's archive works from anywhere, through a link, and brings its bytecode", async () => {
  await using scratch = createScratch({ git: false });
  const archive = join(ROOT, (await command(["node", "tooling/pack/archive.ts"])).trim());
  const [folder, bin] = [join(scratch.root, "a folder"), join(scratch.root, "bin")];
  for (const each of [folder, bin]) mkdirSync(each);
  await command(["tar", "-xzf", archive, "--strip-components=1"], folder);
  for (const name of ["cambium", "cambium-bot"]) symlinkSync(join(folder, "bin", name), join(bin, name));
  expect(readdirSync(join(folder, "node_modules/cambium/dist/bytecode"))).toEqual([THIS_NODE]);
  await expectToWork(bin, await commitOf(ROOT));
});
