import { readFileSync } from "node:fs";
import { join } from "node:path";
import { constants, Script } from "node:vm";

/** The bundle's folder, where the loader runs. */
export const DIST = import.meta.dirname;
/** Bytecode is good for one build of V8 only. A chunk's name holds the hash of its text, so no file here goes stale. */
export const BYTECODE = join(DIST, "bytecode", `${process.version}-${process.platform}-${process.arch}`);

/** A chunk as a script whose value is its CommonJS function. */
export function scriptOf(chunk: string, cachedData?: Buffer): Script {
  const filename = join(DIST, chunk);
  const text = `(function(exports,require,module,__filename,__dirname){${readFileSync(filename, "utf8")}\n})`;
  return new Script(text, { filename, cachedData, importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER });
}
