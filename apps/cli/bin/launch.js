// CommonJS, like the bundle: Node takes several milliseconds to set up its loader of ES modules.
const { existsSync } = require("node:fs");

/**
 * Starts one of the bundled programs. Nothing is loaded before the version check: the SQLite binding crashes Node 20
 * outright.
 * @param {string} name
 */
function launch(name) {
  const entry = `${__dirname}/../dist/${name}.js`;
  if (Number.parseInt(process.versions.node, 10) < 24) {
    void import("./relaunch.mjs").then(({ relaunch }) => relaunch(name));
  } else if (existsSync(entry)) {
    require(entry);
  } else {
    console.error(`${name}: The program is not built yet. Run "npm run build" in the repository.`);
    process.exit(1);
  }
}

module.exports = { launch };
