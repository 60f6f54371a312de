import { findTree, type Tree } from "@cambium/agentfs";
import { homeDirs } from "@cambium/config/locations";

/** The tree that this process's environment names. Finding it reads no configuration and loads none of the SDK. */
export function treeHere(): Tree {
  return findTree(process.env, homeDirs(process.env).data);
}

export function printLines(lines: readonly string[]): number {
  process.stdout.write(lines.map((line) => `${line}\n`).join(""));
  return 0;
}
