import { Readable } from "node:stream";
import { serveEditor } from "@cambium/sdk";
import { EXIT_CODES, masked, UsageError } from "../exit.ts";
import { parseFlags } from "../flags.ts";
import { onInterrupt } from "../interrupt.ts";
import { hostOptionsOf, surroundingsOf } from "../start.ts";

const USAGE = `Usage: cambium acp [--provider NAME] [--model ID] [--approval-mode MODE] [--config FILE] …

Speaks the Agent Client Protocol on stdin and stdout, for an editor such as Zed to start.
Flags that configure a session apply to each one that the editor opens: see cambium --help.
`;

const EDITORS_CHOICE = ["prompt", "output", "session", "resume", "fork", "attach", "list", "version"] as const;

export async function run(args: string[]): Promise<number> {
  const flags = parseFlags(args);
  if (flags.help) {
    process.stdout.write(USAGE);
    return EXIT_CODES.done;
  }
  const misplaced = EDITORS_CHOICE.find((name) => flags[name] !== undefined);
  if (misplaced) throw new UsageError(`cambium acp does not take --${misplaced}. See cambium acp --help.`);
  if (process.stdin.isTTY) process.stderr.write("Waiting for an editor on stdin and stdout. Ctrl-C stops.\n");

  const stop = new AbortController();
  onInterrupt(() => stop.abort());
  await serveEditor({
    input: Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>,
    output: takeStdout(),
    signal: stop.signal,
    surroundings: (cwd) => surroundingsOf(flags, cwd),
    host: hostOptionsOf(flags),
    mask: masked,
  });
  return EXIT_CODES.done;
}

/** Whatever else prints from here on, such as `run_js` in this process, goes to stderr. */
function takeStdout(): WritableStream<Uint8Array> {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return new WritableStream({
    write: (chunk) => new Promise((done, fail) => write(chunk, (error) => (error ? fail(error) : done()))),
  });
}
