// Usage: start.js cambium|cambium-bot [ARGUMENT…]
import { launch } from "../../apps/cli/bin/launch.js";
import { leaveNpm } from "./caller.js";
import { ensureBundled, ensureInstalled, root } from "./workspace.js";

const [name = "cambium"] = process.argv.splice(2, 1);
ensureInstalled();
ensureBundled();
process.chdir(leaveNpm(process.env, root, name === "cambium" ? "npm start" : "npm run bot"));
launch(name);
