import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type OutputAsset, type OutputChunk } from "rolldown";

/** Gives each entry of a written bundle a file under its plain name, which starts it from bytecode. */
export async function addLoader(dist: string, output: readonly (OutputChunk | OutputAsset)[]): Promise<void> {
  for (const name of ["load", "precompile"]) {
    const input = join(import.meta.dirname, "loader", `${name}.ts`);
    await build({ input, platform: "node", output: { file: join(dist, `${name}.js`), format: "cjs" } });
  }
  for (const item of output) {
    if (item.type !== "chunk" || !item.isEntry) continue;
    writeFileSync(join(dist, `${item.name}.js`), `require("./load.js").start(${JSON.stringify(item.fileName)});\n`);
  }
  writeFileSync(join(dist, "package.json"), '{ "type": "commonjs" }\n');
  // The programs work without bytecode, so a failure here is shown and no more.
  spawnSync(process.execPath, [join(dist, "precompile.js")], { env: {}, stdio: ["ignore", "inherit", "inherit"] });
}
