// Usage: run.js [--bundle] PROGRAM [ARGUMENT…]
import { ensureBundled, ensureInstalled, runTool } from "./workspace.js";

const argv = process.argv.slice(2);
ensureInstalled();
if (argv[0] === "--bundle") {
  argv.shift();
  ensureBundled();
}
process.exitCode = runTool(argv, "inherit");
