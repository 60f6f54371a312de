import { spawn } from "node:child_process";
import type { JsonObject } from "@cambium/protocol";
import { waitFor } from "../wait.ts";
import { parseObject } from "../wires/format.ts";

export interface ProcessOptions {
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Record<string, string | undefined>;
  /** Written to the program's input, which is then closed. */
  stdin?: string | Uint8Array;
}

export interface ProgramOutput {
  readonly stdout: string;
  readonly stderr: string;
  /** Each complete line of stdout as a JSON object. Reading this throws if a line is anything else. */
  readonly events: JsonObject[];
  /** The last event whose `type` is `result`. */
  readonly result: JsonObject | undefined;
}

export interface FinishedProgram extends ProgramOutput {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface RunningProgram extends ProgramOutput, AsyncDisposable {
  readonly pid: number;
  readonly exited: Promise<FinishedProgram>;
  write(input: string): void;
  /** Closes the program's input. */
  end(): void;
  /** Signals the program alone, not its children, and waits for it to end. */
  kill(signal?: NodeJS.Signals): Promise<FinishedProgram>;
  /** Resolves once stdout or stderr holds the pattern; rejects if the program ends without it. */
  waitForOutput(pattern: string | RegExp): Promise<void>;
}

/** A script runs under this Node; anything else is run as it is. */
export function startProgram(program: string, args: readonly string[], options: ProcessOptions): RunningProgram {
  const { cwd, env, stdin } = options;
  const child = /\.[cm]?[jt]s$/.test(program)
    ? spawn(process.execPath, [program, ...args], { cwd, env })
    : spawn(program, args, { cwd, env });
  const output = { stdout: "", stderr: "" };
  let ended = false;
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
    });
  }
  // A program may end without reading its input.
  child.stdin.on("error", () => {});
  if (stdin !== undefined) child.stdin.end(stdin);

  const exited = new Promise<FinishedProgram>((resolve, reject) => {
    child.once("error", reject);
    child.once("close", (code, signal) => {
      ended = true;
      resolve(withEvents(Object.assign({ code, signal }, output)));
    });
  });
  function kill(signal: NodeJS.Signals = "SIGKILL"): Promise<FinishedProgram> {
    child.kill(signal);
    return exited;
  }
  async function waitForOutput(pattern: string | RegExp): Promise<void> {
    const holds = (text: string): boolean =>
      typeof pattern === "string" ? text.includes(pattern) : text.search(pattern) >= 0;
    const found = (): boolean => holds(output.stdout) || holds(output.stderr);
    await waitFor(() => found() || ended).catch(() => {});
    if (!found())
      throw new Error(`The program never printed ${pattern}. It printed:\n${output.stdout}${output.stderr}`);
  }

  return withEvents(
    Object.assign(output, {
      pid: child.pid ?? Number.NaN,
      exited,
      write: (input: string) => void child.stdin.write(input),
      end: () => void child.stdin.end(),
      kill,
      waitForOutput,
      [Symbol.asyncDispose]: async () => void (await kill()),
    }),
  );
}

export function parseJsonLines(text: string): JsonObject[] {
  return text
    .split("\n")
    .slice(0, -1)
    .map((line, index) => {
      const event = parseObject(line);
      if (!event) throw new Error(`Line ${index + 1} of the output is not a JSON object: ${line}`);
      return event;
    });
}

/** The getters are not enumerable, so that comparing or printing a run with plain output does not throw. */
function withEvents<Output extends { stdout: string; stderr: string }>(output: Output): Output & ProgramOutput {
  return Object.defineProperties(output, {
    events: { get: () => parseJsonLines(output.stdout) },
    result: { get: () => parseJsonLines(output.stdout).findLast(({ type }) => type === "result") },
  }) as Output & ProgramOutput;
}
