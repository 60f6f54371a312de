import { leaveNpm } from "./caller.js";
import { ensureBundled, ensureInstalled, root } from "./workspace.js";

ensureInstalled();
ensureBundled();
process.chdir(leaveNpm(process.env, root));
await import("../../apps/cli/bin/cambium.js");
