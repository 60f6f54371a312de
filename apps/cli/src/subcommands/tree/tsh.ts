import { createInterface } from "node:readline";
import { runCommand, type ShellOptions, splitWords, TSH_USAGE } from "@cambium/agentfs/tsh";
import { messageOf } from "@cambium/protocol";
import { EXIT_CODES, UsageError } from "../../exit.ts";
import { readPipedBytes } from "../../stdin.ts";
import { treeHere } from "./here.ts";

export function shellOptions(): ShellOptions {
  return {
    tree: treeHere(),
    env: process.env,
    stdin: readPipedBytes,
    write: (output) => void process.stdout.write(output),
    warn: (text) => void process.stderr.write(`tsh: ${text}\n`),
  };
}

/** Reports a fault under the shell's name, and gives its exit code. */
export async function reported(work: () => Promise<number>): Promise<number> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    shellOptions().warn(messageOf(error));
    return error.code === "config" ? EXIT_CODES.usage : EXIT_CODES.failed;
  }
}

export function run(args: string[]): Promise<number> {
  const [first, line, ...extra] = args;
  if (first === undefined) return readLines();
  return reported(async () => {
    if (first === "-c" && line !== undefined && extra.length === 0) return runCommand(splitWords(line), shellOptions());
    if (first === "--help" || first === "-h") return runCommand(["help"], shellOptions());
    if (first.startsWith("-") && first !== "--list") throw new UsageError(TSH_USAGE.trimEnd());
    return runCommand(args, shellOptions());
  });
}

/** The terminal's own line editing is left on, so that Ctrl-C reaches a running tool as a signal. */
async function readLines(): Promise<number> {
  // A terminal is the tool's while it runs. A pipe holds the shell's own lines.
  const options = { ...shellOptions(), ...(!process.stdin.isTTY && { stdin: undefined }) };
  const lines = createInterface({ input: process.stdin, crlfDelay: Infinity });
  const prompt = (): void => void (process.stdin.isTTY && process.stderr.write("tsh> "));
  let [code, busy] = [0, false];
  if (process.stdin.isTTY) process.on("SIGINT", () => busy || process.stderr.write("\ntsh> "));
  prompt();
  for await (const line of lines) {
    if (line.trim() === "exit") break;
    busy = true;
    if (process.stdin.isTTY) process.stdin.pause();
    code = await reported(async () => {
      const words = splitWords(line);
      return words.length > 0 ? runCommand(words, options) : code;
    });
    busy = false;
    if (process.stdin.isTTY) process.stdin.resume();
    prompt();
  }
  return code;
}
