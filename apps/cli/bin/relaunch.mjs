import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isTooOld } from "./launch.js";

/**
 * Runs a program again under the Node that was installed with it, and ends as it ends.
 * @param {string} name
 */
export function relaunch(name) {
  const program = new URL(`./${name}.js`, import.meta.url);
  const node = bundledNode();
  if (!node) {
    console.error(
      `${name}: Node 24.14 or newer is needed and this is ${process.version}. Upgrade Node, reinstall with optional dependencies, or start it with npm from a clone.`,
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
    console.error(`${name}: Could not start ${node}: ${error.message}. Upgrade Node to 24.14 or newer.`);
    process.exit(1);
  });
  child.on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
}

/**
 * An installation has this platform's package among its optional dependencies, and a clone has `node`. A project that
 * Cambium is installed in may have an older one of its own, which would only come back here.
 * @returns {string | undefined}
 */
function bundledNode() {
  const require = createRequire(import.meta.url);
  for (const name of [nodePackage(), "node"]) {
    try {
      const manifest = require.resolve(`${name}/package.json`);
      const node = join(dirname(manifest), "bin", process.platform === "win32" ? "node.exe" : "node");
      if (!isTooOld(require(manifest).version) && existsSync(node)) return node;
    } catch {
      // It is not installed.
    }
  }
  return undefined;
}

/** @returns {string} the npm package that holds Node for this platform */
export function nodePackage() {
  const platform = `${process.platform === "win32" ? "win" : process.platform}-${process.arch}`;
  return platform === "darwin-arm64" ? `node-bin-${platform}` : `node-${platform}`;
}
