import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { nodePackage } from "../../apps/cli/bin/relaunch.mjs";
import { command } from "./command.ts";
import { ROOT } from "./packages.ts";

const CACHE = join(ROOT, ".cache/node-20");
const host = process.env.npm_node_execpath;
const hostIsOld = host !== undefined && execFileSync(host, ["--version"], { encoding: "utf8" }).startsWith("v20.");

/** Node 20, the oldest that the programs start under: the host's, or else one from the registry. */
export const OLD_NODE = hostIsOld ? host : join(CACHE, "node_modules", nodePackage(), "bin/node");

/** The PATH of a user who has that Node and none of this repository's tools. */
export const OLD_PATH = [
  dirname(OLD_NODE),
  ...(process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules")),
].join(delimiter);

export async function installOldNode(): Promise<void> {
  if (existsSync(OLD_NODE)) return;
  mkdirSync(CACHE, { recursive: true });
  await command(["npm", "install", "--prefix", CACHE, "--no-audit", `${nodePackage()}@20`], CACHE);
}
