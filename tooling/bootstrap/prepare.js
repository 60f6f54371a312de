// Builds the programs for `npm install -g git+…`, which runs this in a temporary clone and then packs that clone.
import { lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { ensureBundled, ensureInstalled, root } from "./workspace.js";

const { env } = process;
// pnpm runs this too, during the install below. npm runs it twice, the first time with this variable set.
if (env.npm_config_user_agent?.startsWith("pnpm/") || env._PACOTE_NO_PREPARE_) process.exit(0);

// That first run was a global install as well, and left a link to the clone where the package is about to be unpacked.
const { name } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const installed = join(
  env.npm_config_global_prefix ?? "",
  process.platform === "win32" ? "" : "lib",
  "node_modules",
  name,
);
const linked = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
if (linked && /[\\/]git-clone[^\\/]*$/.test(root) && realpathSync(installed) === root) {
  unlinkSync(installed);
  mkdirSync(installed);
}

// npx and pnpm would take these for their own.
delete env.npm_config_global;
delete env.npm_config_location;
ensureInstalled();
ensureBundled();
