// Runs on the host's Node (20 or newer) before anything is installed, so it is plain JavaScript with no imports to fetch.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = join(dirname(fileURLToPath(import.meta.url)), "..", "..");

/**
 * Runs a program from the workspace's own tools, under its own Node.
 * @param {string[]} argv
 * @param {import("node:child_process").StdioOptions} stdio
 * @returns {number} the exit code
 */
export function runTool([program = "", ...args], stdio) {
  const PATH = [join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, npm_config_loglevel: "warn", TURBO_TELEMETRY_DISABLED: "1" };
  const result = spawnSync(program, args, { cwd: root, env, stdio, shell: process.platform === "win32" });
  if (result.error) console.error(`Could not start ${program}: ${result.error.message}`);
  else if (result.status !== 0 && result.stdout) console.error(`${result.stdout}${result.stderr}`);
  return result.status ?? 1;
}

/** Installs the dependencies unless the lockfile is the one that was last installed. */
export function ensureInstalled() {
  const { packageManager } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const lockfile = digest(readFileSync(join(root, "pnpm-lock.yaml"), "utf8"));
  const install = ["npx", "-y", packageManager, "install", "--frozen-lockfile", "--config.confirmModulesPurge=false"];
  ensure("Installing dependencies", join(root, "node_modules", ".installed"), lockfile, install);
}

/** Bundles the programs unless no source file has changed since they were last bundled. */
export function ensureBundled() {
  const folders = ["apps", "packages"].flatMap((group) =>
    readdirSync(join(root, group)).map((name) => join(root, group, name, "src")),
  );
  const sources = [...folders, join(root, "tooling", "bundle")]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => join(folder, file)));
  const bundler = join("tooling", "bundle", "main.ts");
  const stamps = [...sources, join(root, "pnpm-lock.yaml")].map((file) => {
    const { mtimeMs, size } = statSync(file);
    return `${file} ${mtimeMs} ${size}`;
  });
  ensure("Building Cambium", join(root, "apps", "cli", "dist", ".built"), digest(stamps.join("\n")), ["node", bundler]);
}

/**
 * @param {string} activity
 * @param {string} stampFile
 * @param {string} stamp
 * @param {string[]} argv
 */
function ensure(activity, stampFile, stamp, argv) {
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  console.error(`${activity}…`);
  // Stdin and stdout belong to the prompt and its answer. What set-up prints is shown only if it fails.
  const code = runTool(argv, ["ignore", "pipe", "pipe"]);
  if (code !== 0) {
    console.error(`${activity} failed. Fix the error above and run the command again.`);
    process.exit(code);
  }
  writeFileSync(stampFile, stamp);
}

/**
 * @param {string} text
 * @returns {string}
 */
function digest(text) {
  return createHash("sha256").update(text).digest("hex");
}
