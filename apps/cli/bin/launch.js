/**
 * Starts one of the bundled programs. Nothing is imported before the version check: the SQLite binding crashes
 * Node 20 outright.
 * @param {string} name
 */
export async function launch(name) {
  if (Number.parseInt(process.versions.node, 10) < 24) return (await import("./relaunch.js")).relaunch(name);
  process.getBuiltinModule("node:module").enableCompileCache();
  const entry = new URL(`../dist/${name}.js`, import.meta.url).href;
  await import(entry).catch((error) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND" || String(error.url) !== entry) throw error;
    console.error(`${name}: The program is not built yet. Run "npm run build" in the repository.`);
    process.exit(1);
  });
}
