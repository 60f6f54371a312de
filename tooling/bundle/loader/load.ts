import { enableCompileCache } from "node:module";
import { precompileAside } from "./aside.ts";
import { readBytecode } from "./bytecode.ts";
import { nodeRequire, requireWith, scriptOf } from "./chunks.ts";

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
  enableCompileCache();
  nodeRequire(`./${entry}`);
}

function bytecodeOf(chunk: string): Buffer | undefined {
  const bytecode = readBytecode(chunk);
  if (!bytecode) precompileAside();
  return bytecode;
}
