import Module from "node:module";

/** By then the code is loaded. A changed flag makes V8 turn down the cached code of whatever loads after it. */
const AT_REQUEST = 4;

let requests = 0;

/**
 * V8 sizes its heap for the machine, and lets a session that holds 20 MB grow to 190. A small process is also quicker
 * to fork, which every command does.
 */
export function keepHeapSmall(): void {
  if (++requests !== AT_REQUEST) return;
  // Written later, the cache would be of no use to the next start, which has the default flags.
  Module.flushCompileCache();
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
}
