import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { constants, Script } from "node:vm";

/** The bundle's folder, where the loader runs. */
export const DIST = import.meta.dirname;

function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    throw new Error(`Cambium was upgraded or removed while it ran, and ${file} is gone. Start it again.`);
  }
}

/** A chunk as a script whose value is its CommonJS function. */
export function scriptOf(chunk: string, cachedData?: Buffer): Script {
  const filename = join(DIST, chunk);
  const text = `(function(exports,require,module,__filename,__dirname){${textOf(filename)}\n})`;
  return new Script(text, { filename, cachedData, importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER });
}

export const nodeRequire = createRequire(join(DIST, "load.js"));

/** A `require` for the bundle, which runs each chunk from the script that `compile` gives for it. */
export function requireWith(compile: (chunk: string) => Script): (id: string) => unknown {
  const loaded = new Map<string, { exports: unknown }>();
  function load(id: string): unknown {
    if (!id.startsWith("./")) return nodeRequire(id);
    const chunk = id.slice(2);
    const known = loaded.get(chunk);
    if (known) return known.exports;
    const module = { exports: {} };
    loaded.set(chunk, module);
    try {
      compile(chunk).runInThisContext()(module.exports, load, module, join(DIST, chunk), DIST);
    } catch (error) {
      loaded.delete(chunk);
      throw error;
    }
    return module.exports;
  }
  return Object.assign(load, { resolve: nodeRequire.resolve });
}
