import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { CambiumError, type ToolContext, type ToolOutput } from "@cambium/protocol";
import { resultOf } from "../shell/outcome.ts";
import { parseCommandLine } from "./command-line.ts";
import { describeExit, finish } from "./finish.ts";
import { WorkerFailure } from "./pool.ts";

const DEFAULT_SECONDS = 20;
const MAX_SECONDS = 120;
/** The sandbox reports death by SIGABRT, SIGBUS, SIGKILL or SIGSEGV as a shell would. */
const CRASH_CODES = [134, 135, 137, 139];

export interface DirectInput {
  command: string;
  timeout?: number | undefined;
  background?: boolean | undefined;
}

export interface DirectOptions {
  /** The program's whole environment. */
  env: Readonly<Record<string, string>>;
  maxChars: number;
}

/** Runs a command's program itself, with no shell to interpret the line. */
export async function runDirect(
  { command, timeout, background }: DirectInput,
  { cwd: project, exec, signal }: Pick<ToolContext, "cwd" | "exec" | "signal">,
  { env, maxChars }: DirectOptions,
): Promise<ToolOutput> {
  if (background) throw new CambiumError("failed", "Nothing runs in the background in this chat. Leave that out.");
  const { argv, directory = "." } = parseCommandLine(command);
  const cwd = resolve(project, directory);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new CambiumError("failed", `${directory} is not a directory.`);
  const seconds = Math.min(timeout && timeout > 0 ? timeout : DEFAULT_SECONDS, MAX_SECONDS);
  const overdue = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const program = exec.spawn([findProgram(argv[0], cwd, env.PATH), ...argv.slice(1)], { cwd, env, bare: true });

  let output = "";
  let dropped = 0;
  for (const stream of [program.stdout, program.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      const kept = text.slice(0, maxChars - output.length);
      output += kept;
      dropped += text.length - kept.length;
    });
  }
  function result(status: string, ok: boolean): ToolOutput {
    const cut = dropped > 0 ? [`${dropped} more characters were dropped`] : [];
    const literal = /[*$~]/.test(command) ? ["There is no shell here, so *, $ and ~ were passed as written"] : [];
    return resultOf(output.toWellFormed(), [...cut, ...(ok ? [] : [status, ...literal])], ok, status);
  }

  const exit = await finish(program, AbortSignal.any([signal, overdue])).catch((error: unknown) => {
    if (error instanceof WorkerFailure) throw new WorkerFailure(result(error.message, false).text);
  });
  if (!exit) return result(signal.aborted ? "interrupted" : `killed at its timeout of ${seconds} s`, false);
  const ended = result(describeExit(exit), exit.code === 0);
  if (exit.signal || exit.error || (exec.sandbox && CRASH_CODES.includes(exit.code ?? 0)))
    throw new WorkerFailure(ended.text);
  return ended;
}

/** Found here, so that a name never means a file in the working directory, or a built-in of the sandbox's launcher. */
function findProgram(name: string, cwd: string, path = ""): string {
  const folders = path.split(delimiter).filter((folder) => isAbsolute(folder));
  const candidates = name.includes("/") ? [resolve(cwd, name)] : folders.map((folder) => join(folder, name));
  const found = candidates.find(isProgram);
  if (!found) throw new CambiumError("not_found", `There is no program "${name}" to run.`);
  return found;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
