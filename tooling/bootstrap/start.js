import { ensureBundled, ensureInstalled } from "./workspace.js";

ensureInstalled();
ensureBundled();
// npm runs scripts in the package's folder; the user means the one they called from.
process.chdir(process.env.INIT_CWD ?? process.cwd());
// What npm exported describes this repository, and would mislead the agent's own npm commands.
for (const name of Object.keys(process.env)) if (name.startsWith("npm_")) delete process.env[name];
await import("../../apps/cli/bin/cambium.js");
