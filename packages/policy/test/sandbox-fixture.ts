import { execFile, execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Bounds, Launch } from "@cambium/protocol";
import { createSandbox, detectSandbox, type SandboxOptions } from "../src/sandbox/index.ts";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;
export const detection = await detectSandbox(process.env);
if (!detection.backend) console.warn(`The sandbox's tests are skipped: ${detection.reason}`);

/** Root can be both; anyone else can only be themselves. */
export const USERS: { user: string; uid?: number }[] = [
  { user: isRoot ? "root" : "an ordinary user" },
  ...(isRoot ? [{ user: "an ordinary user", uid: NOBODY }] : []),
];

export interface Ran {
  ok: boolean;
  output: string;
}

export interface Box extends Required<Bounds> {
  run(command: string, launch?: Partial<Launch>): Promise<Ran>;
}

export interface Machine {
  /** A path under the machine's folder, which holds `home`, `home/code/project` and `outside`. */
  at(path: string): string;
  project: string;
  /** Runs outside the sandbox, in the project, as the machine's user. */
  host(command: string): string;
  sandbox(options?: Partial<SandboxOptions>): Box;
}

export const PROJECT = "home/code/project";

export function createMachine(uid: number | undefined, files: Record<string, string> = {}): Machine {
  const root = mkdtempSync(join(tmpdir(), "machine-"));
  const at = (path: string): string => join(root, path);
  const project = at(PROJECT);
  const env = { PATH: "/usr/bin:/bin", HOME: at("home"), GIT_CONFIG_NOSYSTEM: "1" };
  const identity = uid === undefined ? {} : { uid, gid: uid };
  for (const folder of [PROJECT, "outside", "private"]) mkdirSync(at(folder), { recursive: true });
  for (const [path, text] of Object.entries({ "home/.gitconfig": "[user]\nname=T\nemail=t@example.org\n", ...files })) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  if (uid !== undefined) {
    chmodSync(tmpdir(), 0o711);
    execFileSync("chown", ["-R", `${uid}:${uid}`, root]);
  }

  /** What the sandbox makes on disk must belong to the user who then runs in it. */
  function asUser<T>(action: () => T): T {
    if (uid === undefined) return action();
    process.seteuid?.(uid);
    try {
      return action();
    } finally {
      process.seteuid?.(0);
    }
  }

  function sandbox(options: Partial<SandboxOptions> = {}): Box {
    if (!detection.backend) throw new Error(detection.reason);
    const all = { backend: detection.backend, env, project, directory: () => at("private"), ...options };
    const bounds = createSandbox(all);
    return {
      sandbox: bounds.sandbox,
      canRead: (path) => asUser(() => bounds.canRead(path)),
      canWrite: (path) => asUser(() => bounds.canWrite(path)),
      run(command, extra) {
        const wanted = {
          argv: ["bash", "--norc", "-c", `exec 2>&1; ${command}`],
          cwd: all.project,
          env: all.env,
          ...extra,
        };
        const { argv, placeholders = [], ...launch } = asUser(() => bounds.sandbox.confine(wanted as Launch));
        return new Promise((resolve) => {
          execFile(argv[0], argv.slice(1), { ...launch, ...identity }, (error, stdout, stderr) => {
            for (const place of placeholders) if (existsSync(place)) removeIfEmpty(place);
            resolve({ ok: !error, output: (stdout + stderr).trim() });
          });
        });
      },
    };
  }

  const host = (command: string): string =>
    execFileSync("sh", ["-c", command], { cwd: project, env, encoding: "utf8", stdio: "pipe", ...identity }).trim();
  return { at, project, host, sandbox };
}

function removeIfEmpty(place: string): void {
  try {
    rmdirSync(place);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOTEMPTY") throw error;
  }
}
