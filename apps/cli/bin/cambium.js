#!/usr/bin/env node
// Nothing else is imported before the version check: the SQLite binding crashes Node 20 outright.
if (Number.parseInt(process.versions.node, 10) >= 24) {
  process.getBuiltinModule("node:module").enableCompileCache();
  await import(new URL("../dist/main.js", import.meta.url).href).catch((error) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND" || !String(error.url).endsWith("/dist/main.js")) throw error;
    console.error('cambium: The program is not built yet. Run "npm run build" in the repository.');
    process.exit(1);
  });
} else {
  const { relaunch } = await import("./relaunch.js");
  relaunch(new URL(import.meta.url));
}
