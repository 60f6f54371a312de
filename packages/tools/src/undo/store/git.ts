import { spawn } from "node:child_process";
import { delimiter, isAbsolute } from "node:path";
import { CambiumError, errnoOf } from "@cambium/protocol";

export type Environment = Readonly<Record<string, string | undefined>>;

/** A path as git has it: from the top of the work tree, one character a byte, since a name need not be UTF-8. */
export type GitPath = string;

export interface GitRun {
  cwd: string;
  env: Environment;
  /** One character a byte. */
  input?: string;
  signal?: AbortSignal | undefined;
  /** An exit code besides 0 that is an answer. */
  accept?: number;
}

/** Enough to find git and the user's own ignore rules. `GIT_DIR` and its kin would aim it at another repository. */
const INHERITED = ["HOME", "XDG_CONFIG_HOME", "USERPROFILE", "SystemRoot", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM"];

export function gitEnvironment(env: Environment): Environment {
  // A relative entry would let the project supply its own `git`.
  const folders = (env.PATH ?? env.Path ?? "/usr/bin:/bin").split(delimiter).filter(isAbsolute);
  return { ...Object.fromEntries(INHERITED.map((name) => [name, env[name]])), PATH: folders.join(delimiter) };
}

/** The output as it comes. Leaving the loop early ends git. */
export async function* streamGit(args: readonly string[], run: GitRun): AsyncGenerator<Buffer> {
  const child = spawn("git", args, { cwd: run.cwd, env: run.env, signal: run.signal, windowsHide: true });
  let complaint = "";
  child.stderr.on("data", (chunk) => {
    complaint = (complaint + chunk).slice(-500);
  });
  const ended = new Promise<Error | number | null>((resolve) => child.on("error", resolve).on("close", resolve));
  // When git stops reading, its exit code says why.
  child.stdin.on("error", () => {}).end(run.input ?? "", "latin1");
  try {
    yield* child.stdout;
    const end = await ended;
    run.signal?.throwIfAborted();
    if (end instanceof Error) {
      throw errnoOf(end) === "ENOENT" ? new CambiumError("config", "git is not installed") : end;
    }
    if (end !== 0 && end !== run.accept) {
      throw new CambiumError("failed", `git failed: ${complaint.trim().split("\n").at(-1) || `exit code ${end}`}`);
    }
  } finally {
    child.kill();
  }
}

/** The whole output, one character a byte. */
export async function runGit(args: readonly string[], run: GitRun): Promise<string> {
  return Buffer.concat(await Array.fromAsync(streamGit(args, run))).toString("latin1");
}

export function splitRecords(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

export function joinRecords(records: readonly string[]): string {
  return records.map((record) => `${record}\0`).join("");
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function toText(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

/** `a/b/c` gives `a` and `a/b`. */
export function foldersOf(path: GitPath): GitPath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
