// What the audit costs the built program: time per step, space on disk, and the time that each view takes to open.
// Usage: npm run bench -- audit [step] [size] [views]
import { once } from "node:events";
import { globSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createScratch, type Scratch } from "@cambium/testkit";

const ROOT = join(import.meta.dirname, "../..");
const CAMBIUM = join(ROOT, "apps/cli/bin/cambium.js");
const RESULT_CHARS = 2048;
const ROUNDS = 3;

const wanted = (name: string): boolean => process.argv.length === 2 || process.argv.includes(name);
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

// Real code, since the audit deflates what it stores and a repeated line would flatter it.
const source = globSync(join(ROOT, "packages/*/{src,test}/**/*.ts"))
  .map((file) => readFileSync(file, "utf8"))
  .join("")
  .replace(/\n\s*/g, " ")
  .replace(/.{120}/gsu, "$&\n");

function project(steps: number, config: object): Scratch {
  const files = Array.from({ length: steps }, (_, step) => {
    const from = (step * RESULT_CHARS) % (source.length - RESULT_CHARS);
    return [`${step}.txt`, `${step} ${source.slice(from, from + RESULT_CHARS)}`];
  });
  return createScratch({ git: false, files: Object.fromEntries(files), config: { approval_mode: "allow", ...config } });
}

interface Arrival {
  at: number;
  /** What the program's main thread has spent on a processor, which other load on the machine disturbs less. */
  cpu: number;
  bytes: number;
}

/** The testkit's server checks each whole history, which would take longer than the step that is measured. */
function instantServer(steps: number, tool: "bash" | "read_file", arrived: (bytes: number) => void): Server {
  let step = 0;
  return createServer((request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    request.resume().on("end", () => {
      const bytes = Number(request.headers["content-length"]);
      arrived(bytes);
      const input = tool === "bash" ? { command: `cat ${step}.txt` } : { path: `${step}.txt` };
      const call = { index: 0, id: `call_${step}`, function: { name: tool, arguments: JSON.stringify(input) } };
      const [delta, finish_reason] =
        step++ < steps ? [{ tool_calls: [call] }, "tool_calls"] : [{ content: "Done." }, "stop"];
      const usage = { prompt_tokens: bytes >> 2, completion_tokens: 20 };
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(
        `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\ndata: [DONE]\n\n`,
      );
    });
  });
}

async function runSteps(scratch: Scratch, steps: number, tool: "bash" | "read_file"): Promise<Arrival[]> {
  const arrivals: Arrival[] = [];
  let pid = 0;
  await using server = instantServer(steps, tool, (bytes) => {
    const cpu =
      process.platform === "linux" ? Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8"), 10) : Number.NaN;
    arrivals.push({ at: performance.now(), cpu: cpu / 1e6, bytes });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const env = { LLM_PROVIDER: "openai_compatible", LLM_MODEL: "bench", LLM_BASE_URL: url, LLM_API_KEY: "bench-dummy" };
  const program = scratch.start(CAMBIUM, ["--max-turns", String(steps + 1), "-p", "go"], { env, stdin: "" });
  pid = program.pid;
  const { code, stderr } = await program.exited;
  if (code !== 0) throw new Error(stderr.slice(-1000));
  return arrivals;
}

const UNFOLDED = { context_window: 100_000_000, context_compact_bytes: 1e9, pruner: { mode: "off" } };

if (wanted("step")) {
  const steps = 500;
  const runs = { on: [] as Arrival[][], off: [] as Arrival[][] };
  async function measure(side: "on" | "off"): Promise<void> {
    await using scratch = project(steps, { ...UNFOLDED, audit: { enabled: side === "on" } });
    runs[side].push(await runSteps(scratch, steps, "bash"));
  }
  // Side by side, so that whatever else the machine is doing slows both alike.
  for (let round = 0; round < ROUNDS; round++) await Promise.all([measure("on"), measure("off")]);
  // Means within a run, because the audit writes several steps at once and a median step would pay nothing.
  for (const [from, to] of [
    [0, 500],
    [50, 150],
    [400, 500],
  ] as const) {
    const figure = (key: "at" | "cpu"): string => {
      const perStep = (run: Arrival[]): number => ((run[to]?.[key] ?? 0) - (run[from]?.[key] ?? 0)) / (to - from);
      const [on, off] = [median(runs.on.map(perStep)), median(runs.off.map(perStep))];
      return `${off.toFixed(2)} → ${on.toFixed(2)} ms (${(on / off).toFixed(2)}×)`;
    };
    console.log(`steps ${from}-${to}, audit off → on: ${figure("at")}; processor ${figure("cpu")} (target: 1.15×)`);
  }
}

if (wanted("size")) {
  await using scratch = project(500, UNFOLDED);
  const arrivals = await runSteps(scratch, 500, "bash");
  const conversation = (arrivals.at(-1)?.bytes ?? 0) - (arrivals[0]?.bytes ?? 0);
  const onDisk = (keep: RegExp): number =>
    readdirSync(scratch.cambiumHome, { recursive: true, encoding: "utf8" })
      .filter((name) => keep.test(name))
      .reduce((sum, name) => sum + statSync(join(scratch.cambiumHome, name)).blocks * 512, 0) / conversation;
  const [journal, audit] = [onDisk(/^cambium\.db/), onDisk(/^audit/)];
  const shares = `journal ${journal.toFixed(2)}× + audit ${audit.toFixed(2)}× = ${(journal + audit).toFixed(2)}×`;
  console.log(`500 steps of 2 KB, a conversation of ${(conversation / 1e6).toFixed(2)} MB: ${shares} (target: 5×)`);
}

if (wanted("views")) {
  await using scratch = project(5000, { context_window: 200_000 });
  await runSteps(scratch, 5000, "read_file");
  const views = ["timeline", "prompt", "system", "tools", "usage", "errors"].map((view) => ["trace", view]);
  for (const args of [["--list"], ...views, ["audit", "verify"]]) {
    const times: number[] = [];
    for (let round = 0; round < 3; round++) {
      const start = performance.now();
      const { code, stderr } = await scratch.run(CAMBIUM, args, { env: { LLM_API_KEY: "bench-dummy" } });
      if (code !== 0) throw new Error(stderr);
      times.push(performance.now() - start);
    }
    const target = args[0] === "trace" ? " (target: 1000)" : "";
    console.log(`5,000 steps, cambium ${args.join(" ")}: ${median(times).toFixed(0)} ms${target}`);
  }
}
