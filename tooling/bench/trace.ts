// How long the built program takes to open each view of a 5,000-step session.
import { readFileSync } from "node:fs";
import { CAMBIUM, median, project, runSteps } from "./audit/steps.ts";

/** In milliseconds, over all threads of the processes that have ended. Linux counts in hundredths of a second. */
function childrenCpu(): number {
  if (process.platform !== "linux") return Number.NaN;
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ").at(-1)?.split(" ") ?? [];
  return (Number(fields[13]) + Number(fields[14])) * 10;
}

// A small window: sending 5,000 long requests would take a minute, and more folds only add to the audit.
await using scratch = project(5000, { context_window: 40_000 });
await runSteps(scratch, 5000, "read_file");
const views = ["timeline", "prompt", "system", "tools", "usage", "errors"].map((view) => ["trace", view]);
for (const args of [["--list"], ...views, ["audit", "verify"]]) {
  const [times, cpus]: [number[], number[]] = [[], []];
  for (let round = 0; round < 3; round++) {
    const [start, spent] = [performance.now(), childrenCpu()];
    const { code, stderr } = await scratch.run(CAMBIUM, args, { env: { LLM_API_KEY: "bench-dummy" } });
    if (code !== 0) throw new Error(stderr);
    times.push(performance.now() - start);
    cpus.push(childrenCpu() - spent);
  }
  const target = args[0] === "trace" ? " (target: 1000)" : "";
  console.log(
    `5,000 steps, cambium ${args.join(" ")}: ${median(times).toFixed(0)} ms${target}; processor ${median(cpus)} ms`,
  );
}
