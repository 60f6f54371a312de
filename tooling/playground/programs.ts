import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { text } from "node:stream/consumers";

export type Environment = Record<string, string | undefined>;

export interface Finished {
  /** `null` when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

export interface Place {
  cwd: string;
  env: Environment;
  timeoutMs?: number;
}

/** Never blocks, since a scripted model is served by this same process. */
export async function execute([program = "", ...args]: readonly string[], place: Place): Promise<Finished> {
  const { cwd, env, timeoutMs: timeout } = place;
  const child = spawn(program, args, { cwd, env, timeout, stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr, timedOut: child.killed };
}

export async function outputOf(argv: readonly string[], place: Place): Promise<string> {
  const { code, stdout, stderr } = await execute(argv, place);
  if (code !== 0) throw new Error(`${argv.join(" ")} failed: ${stderr.trim()}`);
  return stdout;
}

/** Git without the user's configuration, so that every run starts and is compared alike. */
export function git(cwd: string, ...args: string[]): Promise<string> {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Playground", "-c", "user.email=playground@example.invalid"];
  return outputOf(["git", ...identity, "-c", "maintenance.auto=false", ...args], { cwd, env });
}
