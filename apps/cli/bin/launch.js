// CommonJS, like the bundle: Node takes several milliseconds to set up its loader of ES modules.
const { existsSync } = require("node:fs");

/**
 * Early releases of Node 24 ignore a proxy, misread Windows-1252 and cannot remove a link to a folder.
 * @param {string} version
 */
function isTooOld(version) {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return major < 24 || (major === 24 && minor < 14);
}

/**
 * Starts one of the bundled programs. Nothing is loaded before the version check: the SQLite binding crashes Node 20
 * outright.
 * @param {string} name
 */
function launch(name) {
  const entry = `${__dirname}/../dist/${name}.js`;
  if (isTooOld(process.versions.node)) {
    void import("./relaunch.mjs").then(({ relaunch }) => relaunch(name));
  } else if (existsSync(entry)) {
    require(entry);
  } else {
    console.error(`${name}: The program is not built yet. Run "npm run build" in the repository.`);
    process.exit(1);
  }
}

module.exports = { isTooOld, launch };
