// A job's way to its first request, from the reply that delegates it, against a fresh `cambium --prompt`.
import { join } from "node:path";
import { createScratch, startModelServer } from "@cambium/testkit";

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const RUNS = Number(process.argv[2] ?? 15);

let [arrived, delegated, jobArrived, bytes] = [0, 0, 0, 0];
const server = await startModelServer({
  script({ text, results, raw }) {
    if (text.includes("delegated job")) {
      jobArrived = performance.now();
      return "Done.";
    }
    if (results.length > 0) return "Sent.";
    [arrived, delegated, bytes] = [performance.now(), performance.now(), Buffer.byteLength(raw)];
    return { calls: [{ name: "delegate", arguments: { task: "Look around." } }] };
  },
});
const scratch = createScratch();
const [fresh, job]: [number[], number[]] = [[], []];

// Both come from one run, so that a change in the machine's load meets them alike. The first fills the compile cache.
for (let run = 0; run <= RUNS; run++) {
  const start = performance.now();
  const { code, stderr } = await scratch.run(PROGRAM, ["-p", "Hi."], { server, wire: "chat" });
  if (code !== 0 || jobArrived < start) throw new Error(stderr);
  if (run === 0) continue;
  fresh.push(arrived - start);
  job.push(jobArrived - delegated);
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const both = (values: number[]): string =>
  `${median(values).toFixed(0)} ms (fastest ${Math.min(...values).toFixed(0)})`;
console.log(`cambium --prompt: ${both(fresh)} to a first request of ${bytes} bytes`);
console.log(`a job: ${both(job)}, ${(median(job) / median(fresh)).toFixed(2)}x (target: 1.5 at most)`);
await Promise.all([server.close(), scratch.remove()]);
