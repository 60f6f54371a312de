import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * Runs a program again under the Node that was installed with it, and ends as it ends.
 * @param {string} name
 */
export function relaunch(name) {
  const program = new URL(`./${name}.js`, import.meta.url);
  const node = bundledNode();
  if (!node) {
    console.error(
      `${name}: Node 24 or newer is needed and this is ${process.version}. Upgrade Node, or start it with npm from a clone.`,
    );
    process.exit(2);
  }
  // The IPC channel is a lifeline: SIGKILL cannot be forwarded, but the child sees the channel close.
  const child = spawn(node, [fileURLToPath(program), ...process.argv.slice(2)], {
    stdio: ["inherit", "inherit", "inherit", "ipc"],
  });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("error", (error) => {
    console.error(`${name}: Could not start ${node}: ${error.message}`);
    process.exit(1);
  });
  child.on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
}

/** @returns {string | undefined} */
function bundledNode() {
  try {
    const folder = dirname(createRequire(import.meta.url).resolve("node/package.json"));
    return ["node", "node.exe"].map((name) => join(folder, "bin", name)).find((file) => existsSync(file));
  } catch {
    return undefined;
  }
}
