// Searches 1 GB of logs with `grep_files` in the built program, and with the same ripgrep alone.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createScratch, type Responder, startModelServer } from "@cambium/testkit";

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const { rgPath }: { rgPath: string } = createRequire(PROGRAM)("@vscode/ripgrep");
const [FILES, MEGABYTES_EACH, ROUNDS] = [10, 100, 15];
const PATTERN = "FATAL .* checksum";

function writeLogs(directory: string): void {
  const line = (n: number): string => `2025-03-01T12:00:00Z INFO worker-${n % 16} GET /items/${n} 200 ${n % 97} ms`;
  const megabyte = Array.from({ length: 10_000 }, (_, n) => `${line(n).padEnd(99)}\n`).join("");
  mkdirSync(directory);
  for (let file = 0; file < FILES; file++) {
    for (let part = 0; part < MEGABYTES_EACH; part++) {
      const hit = part === MEGABYTES_EACH / 2 ? "FATAL bad checksum\n" : "";
      // Flushed, so that the first searches do not compete with writing the logs to disk.
      appendFileSync(join(directory, `${file}.log`), hit + megabyte, { flush: part === MEGABYTES_EACH - 1 });
    }
  }
}

function peakMegabytes(pid: number): number {
  if (process.platform !== "linux") return Number.NaN;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

await using scratch = createScratch({ git: false });
writeLogs(scratch.path("logs"));

const [bare, ours, peaks]: [number[], number[], number[]] = [[], [], []];
let askedAt: number | undefined;

// The two take turns, so that both meet the same load. Ours is timed from the model's reply to its next request.
const script: Responder = (request) => {
  if (askedAt !== undefined) {
    ours.push(performance.now() - askedAt);
    const hits = request.results.at(-1)?.text.match(/FATAL bad/g)?.length;
    if (hits !== FILES) throw new Error(`The search found ${hits} of ${FILES} hits.`);
  }
  peaks.push(peakMegabytes(program.pid));
  if (ours.length === ROUNDS) return "Done.";
  const start = performance.now();
  execFileSync(rgPath, ["--no-config", "-n", "-C2", PATTERN, "logs"], { cwd: scratch.project, env: scratch.env() });
  askedAt = performance.now();
  bare.push(askedAt - start);
  return { calls: [{ name: "grep_files", arguments: { pattern: PATTERN, path: "logs", context: 2 } }] };
};

await using server = await startModelServer({ script });
const program = scratch.start(PROGRAM, ["-p", "Search the logs."], { server, stdin: "" });
const { code, stderr } = await program.exited;
if (code !== 0) throw new Error(`The program failed: ${stderr}`);

const ratio = median(ours.map((time, round) => time / (bare[round] ?? Number.NaN)));
console.log(`Searching ${FILES * MEGABYTES_EACH} MB of logs with two lines of context, median of ${ROUNDS}`);
console.log(`ripgrep alone  ${median(bare).toFixed(0)} ms`);
console.log(
  `grep_files     ${median(ours).toFixed(0)} ms (the first, which loads the tool: ${ours[0]?.toFixed(0)} ms)`,
);
console.log(`ratio          ${ratio.toFixed(2)} (target: at most 1.3)`);
console.log(
  `the first      ${((ours[0] ?? Number.NaN) / (bare[0] ?? Number.NaN)).toFixed(2)}, with the process's first step of any kind`,
);
console.log(`peak memory    +${((peaks.at(-1) ?? 0) - (peaks[0] ?? 0)).toFixed(0)} MB over all searches`);
