import { cpSync, existsSync, globSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CambiumError } from "@cambium/protocol";
import * as z from "zod";
import { execute, outputOf } from "./programs.ts";

const TASKS = join(import.meta.dirname, "tasks");
const VERIFY_TIMEOUT_MS = 60_000;

/** Configuration keys, with their values as one would type them. */
export type Settings = Record<string, string>;

export interface Task {
  name: string;
  folder: string;
  prompt: string;
  settings: Settings;
  /** The reference fix, as a patch. */
  fix: string;
}

export function taskNames(): string[] {
  return readdirSync(TASKS).filter((name) => existsSync(join(TASKS, name, "TASK.txt")));
}

export function readTask(name: string): Task {
  if (!taskNames().includes(name))
    throw new CambiumError("config", `There is no task "${name}". The tasks are ${taskNames().join(", ")}.`);
  const folder = join(TASKS, name);
  const read = (file: string): string => readFileSync(join(folder, file), "utf8");
  const settings = existsSync(join(folder, "settings.json")) ? JSON.parse(read("settings.json")) : {};
  return {
    name,
    folder,
    prompt: read("TASK.txt").trim(),
    settings: z.record(z.string(), z.coerce.string()).parse(settings),
    fix: read("fix.patch"),
  };
}

export async function plant({ folder }: Task, target: string): Promise<void> {
  cpSync(join(folder, "seed"), target, { recursive: true });
  const generator = join(folder, "generate.js");
  if (existsSync(generator)) await outputOf([process.execPath, generator, target], { cwd: folder, env: {} });
}

/**
 * Runs the seed's own tests and the task's unseen ones on a copy of the work, so that changing a test gains nothing.
 * The code is a model's: it gets no environment, no child processes and no files outside the copy.
 */
export async function verify(
  task: Task,
  { pristine, work, copy }: Record<"pristine" | "work" | "copy", string>,
): Promise<{ passed: boolean; output: string }> {
  cpSync(work, copy, { recursive: true, verbatimSymlinks: true, filter: (path) => path !== join(work, ".git") });
  for (const name of ["test", ".tmp"]) rmSync(join(copy, name), { recursive: true, force: true });
  cpSync(join(pristine, "test"), join(copy, "test"), { recursive: true });
  cpSync(join(task.folder, "verify.test.js"), join(copy, "test", "verify.test.js"));
  mkdirSync(join(copy, ".tmp"));
  const node = [process.execPath, "--permission", `--allow-fs-read=${copy}`, `--allow-fs-write=${copy}`];
  const place = { cwd: copy, env: { TMPDIR: join(copy, ".tmp") }, timeoutMs: VERIFY_TIMEOUT_MS };
  let [passed, output] = [true, ""];
  for (const file of globSync("test/*.test.js", { cwd: copy }).sort()) {
    const { code, stdout, stderr, timedOut } = await execute([...node, "--test-reporter=spec", file], place);
    // Code that exits while it is being imported leaves a clean exit and no test run.
    passed &&= code === 0 && /^ℹ pass [1-9]/m.test(stdout);
    output += `== ${file}: ${timedOut ? "timed out" : `exit ${code}`}\n${stdout}${stderr}\n`;
  }
  return { passed, output };
}
