import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { promisify } from "node:util";
import { CambiumError, randomId } from "@cambium/protocol";
import { checkoutOf } from "./checkout.ts";
import type { JobsOptions } from "./options.ts";

/** A new worktree at the checkout's last commit, in a folder beside it. */
export async function addWorktree(cwd: string, env: JobsOptions["env"]): Promise<{ cwd: string; branch: string }> {
  const top = checkoutOf(cwd);
  if (!top) throw new CambiumError("config", `jobs.worktree needs a git repository, and ${cwd} is in none.`);
  // A relative entry would let the project supply its own `git`.
  const PATH = (env.PATH ?? "").split(delimiter).filter(isAbsolute).join(delimiter);
  const git = (args: string[], more = {}): Promise<{ stdout: string }> =>
    promisify(execFile)("git", args, { cwd: top, env: { PATH, HOME: env.HOME, ...more } });

  const name = randomId(4);
  const [folder, branch] = [join(`${top}.jobs`, name), `cambium/job-${name}`];
  try {
    // Nobody has approved the programs that the repository's own configuration names.
    const { stdout } = await git(["config", "--list", "--name-only", "--show-scope", "-z"]);
    const filters = [...stdout.matchAll(/(?:local|worktree)\0(filter\.[^\0]+)\0/g)].map(([, key]) => [key, ""]);
    const overrides = [["core.hooksPath", "/dev/null"], ["core.fsmonitor", "false"], ...filters];
    const variables = overrides.flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]);
    const config = { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(overrides.length) };
    await git(["worktree", "add", "--quiet", "-b", branch, folder, "HEAD"], config);
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    const advice = "The repository needs a commit, and its parent folder must be writable.";
    throw new CambiumError("failed", `No worktree could be made (${stderr?.trim() || message}). ${advice}`);
  }
  const within = join(folder, relative(top, cwd));
  return { cwd: realpathSync(existsSync(within) ? within : folder), branch };
}
