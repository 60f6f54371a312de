// The built program's way from the reply that spawns a subagent to that subagent's first request, and what working
// subagents add to its memory.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createScratch, type Reply, startModelServer, waitFor } from "@cambium/testkit";

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const RUNS = Number(process.argv[2] ?? 10);
const CROWD = 30;
const TARGET_MS = 20;
const TARGET_MB = 10;

const spawn = { name: "subagent_spawn", arguments: { task: "Look around." } };
const read = { name: "read_file", arguments: { path: "sum.js" } };
/** The parent's replies. Reading first loads the gate, as any earlier call of a conversation would have. */
const STEPS = [[read], [read], [spawn], [spawn], Array.from({ length: CROWD }, () => spawn)];

let [step, replied, working, resident] = [0, 0, 0, 0];
let waits: number[] = [];
let pid = 0;
const megabytes = (): number =>
  process.platform === "linux"
    ? Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1000
    : Number.NaN;

await using server = await startModelServer({
  script({ text }): Reply | string {
    if (step > 0) waits[step - 1] ??= performance.now() - replied;
    if (text.includes("You are a subagent")) {
      if (step < STEPS.length) return "Seen.";
      working += 1;
      return { text: "Seen.", fault: { type: "hang" } };
    }
    const calls = STEPS[step++];
    resident = megabytes();
    replied = performance.now();
    return calls ? { calls } : "Done.";
  },
});
await using scratch = createScratch({ config: { subagents: { max_concurrent: CROWD } } });

const runs: number[][] = [];
// The first run fills the compile cache.
for (let run = 0; run <= RUNS; run++) {
  [step, working, waits] = [0, 0, []];
  const program = scratch.start(PROGRAM, ["-p", "Go."], { server, wire: "chat", stdin: "" });
  pid = program.pid;
  await waitFor(() => working === CROWD);
  const added = (megabytes() - resident) / CROWD;
  server.release();
  const { code, stderr } = await program.exited;
  if (code !== 0) throw new Error(stderr);
  if (run > 0) runs.push([...waits.slice(1, 4), added]);
}

const sorted = (at: number): number[] => runs.map((run) => run[at] ?? Number.NaN).sort((a, b) => a - b);
const median = (at: number): number => sorted(at)[RUNS >> 1] ?? Number.NaN;
const both = (at: number): string => `${median(at).toFixed(1)} ms (fastest ${sorted(at)[0]?.toFixed(1)})`;
console.log(`a read_file step, for comparison: ${both(0)}`);
for (const [at, which] of ["the first", "a later"].entries()) {
  const ratio = (median(at + 1) / median(0)).toFixed(1);
  console.log(`${which} subagent: ${both(at + 1)}, ${ratio}x that step (target: ${TARGET_MS} ms)`);
}
console.log(`memory per working subagent, on Linux: ${median(3).toFixed(2)} MB (target: ${TARGET_MB} MB)`);
if (median(1) > TARGET_MS || median(3) > TARGET_MB) process.exitCode = 1;
