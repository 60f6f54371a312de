import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { LIBRARIES, ROOT } from "./packages.ts";

/** The environment without what `npm run` says of this repository. The user's registry settings stay. */
export function outsideNpm(): NodeJS.ProcessEnv {
  const own = /^npm_(package_|lifecycle_|config_(loglevel|user_agent|local_prefix|global_prefix|prefix)$)/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !own.test(name)));
}

/** Resolves to what a command printed on stdout, or rejects with all that it printed. */
export function command([program = "", ...args]: string[], cwd = ROOT, env = outsideNpm()): Promise<string> {
  // On Windows npm and its kin are batch files, which only a shell starts.
  const child =
    process.platform === "win32"
      ? spawn([program, ...args.map((word) => `"${word}"`)].join(" "), { cwd, env, shell: true })
      : spawn(program, args, { cwd, env });
  child.stdin.end();
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      printed[name] += text;
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code) => {
      if (code === 0) resolve(printed.stdout);
      else reject(new Error(`${program} ${args.join(" ")} failed.\n${printed.stdout}${printed.stderr}`));
    });
  });
}

/** Neither the compiler nor turbo removes what was built from a source file that is gone. */
export async function buildAfresh(...filters: string[]): Promise<void> {
  for (const { folder } of LIBRARIES) rmSync(join(folder, "dist"), { recursive: true, force: true });
  await command(["turbo", "run", "build", "--output-logs=errors-only", ...filters.map((name) => `--filter=${name}`)]);
}
