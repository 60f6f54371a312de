import { mkdirSync, readFileSync } from "node:fs";
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { BYTECODE, DIST, nodeRequire, requireWith, scriptOf } from "./chunks.ts";

/**
 * Runs an entry of the bundle from bytecode. Node's own cache holds only a file's outermost code, which leaves a third
 * of the start to compiling, so it serves only where there is no bytecode that this Node, with its flags, accepts.
 */
export function start(entry: string): void {
  // The launcher has seen to this for the programs, but the user may name the Node of a worker.
  if (Number.parseInt(process.versions.node, 10) < 24) {
    console.error(`Node 24 or newer is needed, and ${process.execPath} is ${process.version}. Name a newer one.`);
    process.exit(2);
  }
  const bytecode = bytecodeOf(entry);
  const script = bytecode && scriptOf(entry, bytecode);
  if (script && !script.cachedDataRejected) {
    requireWith((chunk) => (chunk === entry ? script : scriptOf(chunk, bytecodeOf(chunk))))(`./${entry}`);
    return;
  }
  if (!bytecode) precompileAside();
  enableCompileCache();
  nodeRequire(`./${entry}`);
}

function bytecodeOf(chunk: string): Buffer | undefined {
  try {
    return readFileSync(join(BYTECODE, chunk));
  } catch {
    return undefined;
  }
}

/** For later starts. Of several processes, only the one that makes the folder does it. */
function precompileAside(): void {
  try {
    if (mkdirSync(BYTECODE, { recursive: true }) === undefined) return;
  } catch {
    return; // The installation is not this user's to write.
  }
  const options = { cwd: DIST, env: {}, stdio: "ignore", detached: true, windowsHide: true } as const;
  const { spawn } = process.getBuiltinModule("node:child_process");
  spawn(process.execPath, [join(DIST, "precompile.js")], options)
    .on("error", () => {})
    .unref();
}
