// What a flood of output adds to the built program's memory, and what watching a command costs beside a bare spawn.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createScratch, type RecordedRequest, startModelServer } from "@cambium/testkit";
import { createRunner } from "@cambium/tools/shell";

const CAMBIUM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const FLOOD_BYTES = 700_000_000;
const STEPS = 100;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** Has the program run the commands in turn, and calls `observe` with the request that follows each. */
async function run(commands: string[], observe: (request: RecordedRequest, pid: number) => void): Promise<void> {
  await using scratch = createScratch({ git: false });
  let pid = 0;
  await using server = await startModelServer({
    script(request) {
      if (request.index > 0) observe(request, pid);
      const command = commands[request.index];
      return command ? { calls: [{ name: "bash", arguments: { command } }] } : "done";
    },
  });
  const program = scratch.start(CAMBIUM, ["--approval-mode", "allow", "-p", "go"], { server, stdin: "" });
  pid = program.pid;
  const { code, stderr } = await program.exited;
  if (code !== 0) throw new Error(stderr);
}

const peaks: number[] = [];
const flood = `yes 'a line of output, about as long as most' | head -c ${FLOOD_BYTES}; echo; echo the last line`;
await run(["echo hello", flood], ({ results }, pid) => {
  peaks.push(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024);
  const text = results[1]?.text;
  if (text === undefined) return;
  const [before = 0, after = 0] = peaks;
  const spilled = statSync(/are in (.*)\]/.exec(text)?.[1] ?? "").size / 2 ** 20;
  console.log(
    `700 MB of output adds ${(after - before).toFixed(1)} MB to a peak of ${before.toFixed(0)} MB (target: under 30)`,
  );
  console.log(`spill file: ${spilled} MB; the model sees the last line: ${text.includes("the last line")}`);
});

const env = { PATH: process.env.PATH ?? "" };
const runner = createRunner({ env });
const exec = runner.exec({ cwd: "/", bounds: { canRead: () => true, canWrite: () => true } });
const times = { bare: [] as number[], guarded: [] as number[] };
for (let step = 0; step < STEPS; step++) {
  let start = performance.now();
  await once(spawn("bash", ["-c", "echo hello"], { env, stdio: ["ignore", "pipe", "pipe"] }), "close");
  times.bare.push(performance.now() - start);
  start = performance.now();
  const program = exec.spawn(["bash", "-c", "echo hello"], { onStdout() {} });
  await Promise.all([program.exited, once(program.stdout, "close")]);
  times.guarded.push(performance.now() - start);
}
await runner.close();
const [bare, guarded] = [median(times.bare), median(times.guarded)];
console.log(
  `a watched command: ${guarded.toFixed(2)} ms, ${(guarded / bare).toFixed(2)}× a bare spawn (${bare.toFixed(2)} ms)`,
);
