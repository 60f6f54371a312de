import type { Exec, Launch, SpawnOptions } from "@cambium/protocol";

const MAX_STDERR_CHARS = 4000;

export interface Ending {
  /** `null` when the program was stopped. */
  code: number | null;
  stderr: string;
}

export interface RecordOptions extends Pick<SpawnOptions, "cwd" | "env"> {
  separator: "\n" | "\0";
  signal: AbortSignal;
}

/** Runs a program and gives `take` each record of its output as it comes. Returning false stops the program. */
export async function readRecords(
  exec: Exec,
  argv: Launch["argv"],
  { separator, signal, ...options }: RecordOptions,
  take: (record: Buffer) => boolean,
): Promise<Ending> {
  signal.throwIfAborted();
  const program = exec.spawn(argv, options);
  const stop = (): void => void program.stop();
  signal.addEventListener("abort", stop, { once: true });
  let stderr = "";
  program.stderr.setEncoding("utf8").on("data", (text: string) => {
    if (stderr.length < MAX_STDERR_CHARS) stderr += text;
  });
  const drained = new Promise((resolve) => program.stderr.once("close", resolve));
  let finished = false;
  try {
    const [complete, { code, error }] = await Promise.all([
      split(program.stdout, separator.charCodeAt(0), take, stop),
      program.exited,
      drained,
    ]);
    finished = true;
    return {
      code: complete && !signal.aborted ? code : null,
      stderr: error ?? stderr.slice(0, MAX_STDERR_CHARS).trim(),
    };
  } finally {
    signal.removeEventListener("abort", stop);
    if (!finished) await program.stop();
  }
}

async function split(
  chunks: AsyncIterable<Buffer>,
  separator: number,
  take: (record: Buffer) => boolean,
  stop: () => void,
): Promise<boolean> {
  let pieces: Buffer[] = [];
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(separator); end >= 0; end = chunk.indexOf(separator, start)) {
      const piece = chunk.subarray(start, end);
      if (!take(pieces.length > 0 ? Buffer.concat([...pieces, piece]) : piece)) {
        stop();
        return false;
      }
      pieces = [];
      start = end + 1;
    }
    if (start < chunk.length) pieces.push(chunk.subarray(start));
  }
  return pieces.length === 0 || take(Buffer.concat(pieces));
}
