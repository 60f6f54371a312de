// Compiles every function of the bundle to bytecode for the Node that runs this.
import { mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { BYTECODE, DIST, scriptOf } from "./chunks.ts";

mkdirSync(BYTECODE, { recursive: true });
for (const chunk of readdirSync(DIST).filter((name) => /-[\w-]{8}\.js$/.test(name))) {
  setFlagsFromString("--no-lazy");
  const script = scriptOf(chunk);
  // Bytecode is stamped with the flags, and is accepted only under the same ones.
  setFlagsFromString("--lazy");
  // V8 does not check bytecode for damage, so it must never find a part of a file.
  const file = join(BYTECODE, chunk);
  writeFileSync(`${file}.part`, script.createCachedData());
  renameSync(`${file}.part`, file);
}
