import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createScratch, type Reply, type Scratch, startModelServer, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { PROGRAM } from "./start.ts";

const ALLOW = ["--approval-mode", "allow", "--session", "k", "-p", "go"];
const SLEEPER = "sh -c 'echo $$ >> pids; exec sleep 300'";

const bash = (command: string, more: object = {}): Reply => ({
  calls: [{ name: "bash", arguments: { command, ...more } }],
});

async function threePids(scratch: Scratch): Promise<string[]> {
  const read = (): string[] => (scratch.exists("pids") ? scratch.read("pids").split("\n").slice(0, -1) : []);
  await waitFor(() => read().length === 3);
  return read();
}

function running(pids: string[]): string[] {
  const table = execFileSync("ps", ["-axo", "pid=,stat="], { encoding: "utf8" }).trim().split("\n");
  return table.filter((line) => pids.includes(line.trim().split(" ")[0] ?? "") && !line.includes("Z"));
}

test("commands get the user's environment without keys and credentials", async () => {
  const config = { hidden_variables: ["PRIVATE"], passed_variables: ["GROQ_API_KEY"] };
  await using scratch = createScratch({ config, git: false });
  await using server = await startModelServer({ script: [bash("env | grep -e dummy -e _API_KEY | sort"), "done"] });
  const names = ["OPENAI_API_KEY", "TAVILY_API_KEY", "CAMBIUM_MATRIX__PASSWORD", "PRIVATE", "GROQ_API_KEY", "ORDINARY"];
  const env = Object.fromEntries(names.map((name, index) => [name, `dummy-value-${index}`]));
  await scratch.run(PROGRAM, ALLOW, { server, env });
  expect(server.requests[1]?.results[0]?.text.match(/\w+(?==)/g)).toEqual(["GROQ_API_KEY", "ORDINARY"]);
});

test("the shell's directory survives a restart, and the file tools stay in the project", async () => {
  await using scratch = createScratch({ files: { "sub/a.txt": "inner", "a.txt": "outer" }, git: false });
  const read = { calls: [{ name: "read_file", arguments: { path: "a.txt" } }] };
  await using server = await startModelServer({ script: [bash("cd sub"), "done", bash("cat a.txt"), read, "done"] });
  await scratch.run(PROGRAM, ALLOW, { server });
  await scratch.run(PROGRAM, ALLOW, { server });
  expect(server.requests.at(-1)?.results.map(({ text }) => text)).toEqual(
    [`now in ${scratch.path("sub")}`, "inner", "outer"].map((text) => expect.stringContaining(text)),
  );
});

test("a slow command moves to the background, and the model hears of its end", async () => {
  await using scratch = createScratch({ config: { shell: { background_after: 0.05 } }, git: false });
  await using server = await startModelServer({
    script({ index, text }) {
      if (index === 0) return bash("until [ -e go ]; do sleep 0.02; done; echo $((6 * 7)); exit 5");
      return /ended: exit code 5.*\n42/.test(text) ? "heard" : bash("touch go; sleep 0.2", { timeout: 50 });
    },
  });
  expect((await scratch.run(PROGRAM, ALLOW, { server })).stdout.trim()).toBe("heard");
  expect(server.requests[1]?.results[0]?.text).toContain("continues in the background as r1");
});

test("the model sees the last line of a flood", async () => {
  await using scratch = createScratch({ git: false });
  await using server = await startModelServer({
    script: [bash("yes ünïcode | head -c 20000000; echo THE END"), "done"],
  });
  await scratch.run(PROGRAM, ALLOW, { server });
  const text = server.requests[1]?.results[0]?.text ?? "";
  expect(text).toMatch(/THE END\n\[The output was 20000008 bytes/);
  expect(text.length).toBeLessThan(6000);
});

test.each(["exit", "SIGINT", "SIGKILL"] as const)("no process and no scratch file outlives %s", async (end) => {
  await using scratch = createScratch({ git: false });
  const family = bash(`${SLEEPER} & setsid ${SLEEPER} & timeout 300 ${SLEEPER}`, { background: end === "exit" });
  await using server = await startModelServer({ script: [family, { text: "done", fault: { type: "hang" } }] });
  const program = scratch.start(PROGRAM, ALLOW, { server, stdin: "" });
  const pids = await threePids(scratch);
  if (end === "exit") {
    await server.waitForRequest(2);
    server.release();
  }
  const { code } = await (end === "exit" ? program.exited : program.kill(end));
  expect(code).toBe({ exit: 0, SIGINT: 130, SIGKILL: null }[end]);
  await waitFor(() => !readdirSync(join(scratch.root, "tmp")).some((name) => name.startsWith("cambium-")));
  expect(running(pids)).toEqual([]);
});
