import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { deserialize, serialize } from "node:v8";
import type { ToolContext } from "@cambium/protocol";
import { ownCode } from "../own-code.ts";
import { describeExit, finish } from "./finish.ts";
import type { Order, Report } from "./order.ts";
import { WorkerFailure } from "./pool.ts";

/** More than the longest page or image that a worker in good order can report. */
const MAX_REPORT_BYTES = 256_000_000;
const MAX_COMPLAINT_CHARS = 1000;

const extension = extname(import.meta.url);
const entry = fileURLToPath(new URL(`./isolated.worker${extension}`, import.meta.url));
let reads: string[] | undefined;

/** Has a process of its own carry out one order. Keys travel on its pipe, never in its environment or arguments. */
export async function runWorker(
  order: Order,
  { exec, signal }: Pick<ToolContext, "exec" | "signal">,
  env: Readonly<Record<string, string>>,
): Promise<Report> {
  reads ??= ownCode(entry);
  const conditions = extension === ".ts" ? ["--conditions=@cambium/source"] : [];
  const program = exec.spawn([process.execPath, ...conditions, entry], { env, bare: true, stdin: true, reads });
  const chunks: Buffer[] = [];
  let size = 0;
  let complaint = "";
  program.stdout.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_REPORT_BYTES) chunks.push(chunk);
  });
  program.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-MAX_COMPLAINT_CHARS);
  });
  program.stdin?.end(serialize(order));
  const exit = await finish(program, signal);
  try {
    return deserialize(Buffer.concat(chunks));
  } catch {
    throw new WorkerFailure(`The worker ended without an answer (${describeExit(exit)}). ${complaint}`.trim());
  }
}
