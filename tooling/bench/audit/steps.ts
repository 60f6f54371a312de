// A project of 2 KB files, and a run of the built program that reads one in each step.
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createScratch, type Scratch } from "@cambium/testkit";

const ROOT = join(import.meta.dirname, "../../..");
export const CAMBIUM = join(ROOT, "apps/cli/bin/cambium.js");
const RESULT_CHARS = 2048;

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

// Real code, since the audit deflates what it stores and a repeated line would flatter it.
const source = globSync(join(ROOT, "packages/*/{src,test}/**/*.ts"))
  .map((file) => readFileSync(file, "utf8"))
  .join("")
  .replace(/\n\s*/g, " ")
  .replace(/.{120}/gsu, "$&\n");

export function project(steps: number, config: object): Scratch {
  const files = Array.from({ length: steps }, (_, step) => {
    const from = (step * RESULT_CHARS) % (source.length - RESULT_CHARS);
    return [`${step}.txt`, `${step} ${source.slice(from, from + RESULT_CHARS)}`];
  });
  return createScratch({ git: false, files: Object.fromEntries(files), config: { approval_mode: "allow", ...config } });
}

export interface Arrival {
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

export async function runSteps(scratch: Scratch, steps: number, tool: "bash" | "read_file"): Promise<Arrival[]> {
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
