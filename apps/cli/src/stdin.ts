import { fstatSync } from "node:fs";
import { decodeTextFile } from "@cambium/protocol";
import { UsageError } from "./exit.ts";

const MAX_BYTES = 10 * 1024 * 1024;
const PATIENCE_MS = 3000;

/** What was piped or redirected in, or "" if nothing was. */
export async function readPipedInput(): Promise<string> {
  return decodeTextFile((await readPipedBytes()) ?? new Uint8Array());
}

export async function readPipedBytes(): Promise<Buffer | undefined> {
  const stats = fstatSync(0);
  if (!stats.isFIFO() && !stats.isFile() && !stats.isSocket()) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise<void>((resolve, reject) => {
    // A shell's pipe may be slow, and is waited for. A socket is what a parent program leaves open without meaning to.
    const timer = setTimeout(() => {
      const advice = stats.isSocket() ? "going on without it" : "still waiting. Use < /dev/null if there is none";
      process.stderr.write(`cambium: No input on stdin after ${PATIENCE_MS / 1000} s; ${advice}.\n`);
      if (stats.isSocket()) resolve();
    }, PATIENCE_MS);
    process.stdin
      .on("data", (chunk: Buffer) => {
        clearTimeout(timer);
        chunks.push(chunk);
        size += chunk.length;
        if (size > MAX_BYTES)
          reject(new UsageError("The piped input is over 10 MiB. Save it to a file and name that in the prompt."));
      })
      .on("error", reject)
      .on("end", () => {
        clearTimeout(timer);
        resolve();
      });
  }).finally(() => process.stdin.destroy());
  return Buffer.concat(chunks);
}
