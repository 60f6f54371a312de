// These bring a hundred packages that nothing else needs, so they stay out of the workspace and of a first `npm start`.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const VERSIONS = { conformance: "0.1.16", "server-everything": "2026.8.31", "server-filesystem": "2026.8.31" };
const FOLDER = join(import.meta.dirname, "../../.cache/mcp");

export function official(name: keyof typeof VERSIONS): string {
  return join(FOLDER, "node_modules/@modelcontextprotocol", name, "dist/index.js");
}

export default function install(): void {
  const wanted = Object.entries(VERSIONS).map(([name, version]) => `@modelcontextprotocol/${name}@${version}`);
  const stamp = join(FOLDER, "installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted.join()) return;
  mkdirSync(FOLDER, { recursive: true });
  const quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["install", "--prefix", FOLDER, ...quiet, ...wanted], { cwd: FOLDER, stdio: "inherit" });
  writeFileSync(stamp, wanted.join());
}
