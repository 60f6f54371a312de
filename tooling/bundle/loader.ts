import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type OutputAsset, type OutputChunk } from "rolldown";

/** Gives each entry of a written bundle a file under its plain name, which starts it from bytecode. */
export async function addLoader(dist: string, output: readonly (OutputChunk | OutputAsset)[]): Promise<void> {
  const chunks = output.filter((item) => item.type === "chunk");
  const entries = chunks.filter(({ isEntry }) => isEntry);
  const define = {
    CHUNKS: JSON.stringify(chunks.map(({ fileName }) => fileName)),
    PROGRAM: JSON.stringify(entries.find(({ name }) => name === "cambium")?.fileName),
  };
  for (const name of ["load", "precompile"]) {
    const input = join(import.meta.dirname, "loader", `${name}.ts`);
    const file = join(dist, `${name}.js`);
    await build({ input, platform: "node", transform: { define }, output: { file, format: "cjs", strict: true } });
  }
  for (const { name, fileName } of entries) {
    writeFileSync(join(dist, `${name}.js`), `require("./load.js").start(${JSON.stringify(fileName)});\n`);
  }
  writeFileSync(join(dist, "package.json"), '{ "type": "commonjs" }\n');
  // The programs work without bytecode, so a failure here is shown and no more.
  spawnSync(process.execPath, [join(dist, "precompile.js")], { env: {}, stdio: ["ignore", "inherit", "inherit"] });
}
