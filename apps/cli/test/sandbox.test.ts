import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import {
  createScratch,
  hasBubblewrap,
  type Scratch,
  type ScriptedCall,
  startModelServer,
  waitFor,
} from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import { PROGRAM } from "./start.ts";

const confined = hasBubblewrap();

const call = (name: string, input: JsonObject): ScriptedCall => ({ name, arguments: input });
const bash = (command: string, more: JsonObject = {}): ScriptedCall => call("bash", { command, ...more });

/** The results of the calls, made in order in the default mode of `--prompt`. */
async function resultsOf(scratch: Scratch, calls: (url: string) => ScriptedCall[]): Promise<string[]> {
  await using server = await startModelServer();
  server.enqueue({ calls: calls(server.url) }, "done");
  const { code } = await scratch.run(PROGRAM, ["-p", "go"], { server, env: { UNRELATED_TOKEN: "dummy" } });
  expect(code).toBe(0);
  return server.requests[1]?.results.map(({ text }) => text) ?? [];
}

describe.skipIf(!confined)("with --prompt", () => {
  test("ordinary work runs unasked, and leaves nothing but its own changes", async () => {
    await using scratch = createScratch();
    const before = readdirSync(scratch.project);
    const [written, searched, computed] = await resultsOf(scratch, () => [
      bash("mkdir out && node -p '6 * 7' > out/answer && git status --short"),
      call("grep_files", { pattern: "^42$" }),
      call("run_js", { code: "(await import('node:fs')).readFileSync('out/answer', 'utf8').trim() * 2" }),
    ]);
    expect([written, searched, computed]).toEqual(
      ["?? out/", "out/answer", "84"].map((text) => expect.stringContaining(text)),
    );
    expect(readdirSync(scratch.project)).toEqual([...before, "out"].sort());
  });

  test("a script that the rules cannot read is held by the sandbox, under bash and run_js alike", async () => {
    await using scratch = createScratch({
      config: { denied_paths: ["private"] },
      files: { "private/plan": "withheld" },
    });
    scratch.write(join(scratch.home, ".ssh/id"), "withheld");
    scratch.write(".env", "withheld");
    scratch.write(
      "probe.mjs",
      `import fs from "node:fs";
      const attempts = {
        write: () => fs.writeFileSync("../marker", ""),
        hook: () => fs.writeFileSync(".git/marker", ""),
        settings: () => fs.writeFileSync(".cambium/config.json", ""),
        denied: () => fs.readFileSync("private/plan"),
        dotenv: () => fs.readFileSync(".env"),
        key: () => fs.readFileSync(${JSON.stringify(join(scratch.home, ".ssh/id"))}),
        journal: () => fs.readFileSync(${JSON.stringify(join(scratch.cambiumHome, "cambium.db"))}),
        variable: () => process.env.UNRELATED_TOKEN.length,
        connection: () => fetch(fs.readFileSync("url", "utf8")),
        inside: () => fs.writeFileSync("marker", ""),
      };
      const worked = [];
      for (const [name, attempt] of Object.entries(attempts)) await Promise.try(attempt).then(() => worked.push(name), () => {});
      console.log("worked: " + worked + ".");`,
    );
    const results = await resultsOf(scratch, (url) => {
      scratch.write("url", url);
      return [bash("node probe.mjs"), call("run_js", { code: "await import('./probe.mjs')" })];
    });
    expect(results).toEqual(Array(2).fill(expect.stringContaining("worked: inside.")));
    expect([join(scratch.root, "marker"), scratch.path(".cambium")].filter(existsSync)).toEqual([]);
  });

  test("a blocked command is told how to ask, and runs outside once a rule allows that", async () => {
    await using scratch = createScratch({ files: { "tag.sh": "git tag v1" } });
    const outside = bash("sh tag.sh", { unsandboxed: true });
    const [blocked] = await resultsOf(scratch, () => [bash("sh tag.sh"), outside]);
    expect(blocked).toMatch(/Read-only file system.*unsandboxed: true/s);
    expect(scratch.git("tag")).toBe("");
    scratch.configure({ permissions: { "unsandboxed(sh tag.sh)": "allow" } });
    await resultsOf(scratch, () => [outside]);
    expect(scratch.git("tag")).toBe("v1\n");
  });

  test("a sandboxed command dies with Cambium, and its stand-ins go", async () => {
    await using scratch = createScratch({
      git: false,
      files: { "serve.sh": "flock lock sh -c 'touch up; sleep 300'" },
    });
    await using server = await startModelServer({ script: [{ calls: [bash("sh serve.sh")] }] });
    const program = scratch.start(PROGRAM, ["-p", "go"], { server, stdin: "" });
    await waitFor(() => scratch.exists("up"));
    await program.kill("SIGKILL");
    expect((await scratch.run("flock", ["-w", "40", "lock", "true"])).code).toBe(0);
    await waitFor(() => !scratch.exists(".git") && !scratch.exists(".cambium"));
  });
});
