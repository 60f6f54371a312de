import { statSync } from "node:fs";
import { join } from "node:path";
import { CambiumError, isJsonObject, type Json, type JsonObject, messageOf } from "@cambium/protocol";
import type { Located } from "./locate.ts";

export type ReadText = (path: string) => Promise<string>;

const ENDINGS = [".d.ts", ".ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs", "/index.d.ts", "/index.ts", "/index.js"];
const CONDITIONS = ["types", "node", "import", "default", "require"];

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file that says most about the module at a path: its declarations before its code. */
export function describingFile(path: string): string | undefined {
  const typed = [".d.$1ts", ".$1ts"].map((ending) => path.replace(/\.([cm]?)js$/, ending));
  return [...typed, path, ...ENDINGS.map((ending) => path + ending)].find(isFile);
}

export async function readManifest(root: string, read: ReadText): Promise<JsonObject> {
  const path = join(root, "package.json");
  const text = await read(path);
  try {
    return Object(JSON.parse(text));
  } catch (error) {
    throw new CambiumError("failed", `${path} is not JSON (${messageOf(error)}). Install the package again.`);
  }
}

/** The file to read a module's exports from. Throws when the module is not there. */
export async function entryFile(located: Located, read: ReadText): Promise<string | undefined> {
  const { specifier } = located;
  if (located.kind === "builtin") {
    return located.typesRoot && describingFile(join(located.typesRoot, specifier.replace(/^node:/, "")));
  }
  if (located.kind === "file") {
    const isPackage = isFile(join(located.path, "package.json"));
    const file = isPackage ? await packageEntry(located.path, ".", read) : describingFile(located.path);
    if (file || isPackage) return file;
    throw new CambiumError("not_found", `There is no module at ${located.path}.`);
  }
  const { root, typesRoot, subpath } = located;
  if (!root && !typesRoot) {
    const advice = "Install it first, or start a path to a module of the project with ./";
    throw new CambiumError("not_found", `"${specifier}" is not installed here. ${advice}`);
  }
  const own = root && (await packageEntry(root, subpath, read));
  return own?.endsWith("ts") ? own : ((typesRoot && (await packageEntry(typesRoot, subpath, read))) ?? own);
}

async function packageEntry(root: string, subpath: string, read: ReadText): Promise<string | undefined> {
  const { exports, types, typings, main } = await readManifest(root, read);
  const candidates = [
    ...exported(exports, subpath),
    ...(subpath === "." ? [types, typings, main, "index"] : [subpath]),
  ];
  const files = candidates.flatMap(
    (target) => (typeof target === "string" && describingFile(join(root, target))) || [],
  );
  return files.find((file) => file.endsWith("ts")) ?? files[0];
}

/** What a manifest's `exports` offers for a subpath, under the conditions that apply in Node. */
function exported(exports: Json | undefined, subpath: string): string[] {
  if (!isJsonObject(exports) || !Object.keys(exports).some((key) => key.startsWith("."))) {
    return subpath === "." ? targetsOf(exports) : [];
  }
  if (subpath in exports) return targetsOf(exports[subpath]);
  return Object.entries(exports).flatMap(([pattern, value]) => {
    const [before = "", after] = pattern.split("*");
    if (after === undefined || !subpath.startsWith(before) || !subpath.endsWith(after)) return [];
    const middle = subpath.slice(before.length, subpath.length - after.length);
    return targetsOf(value).map((target) => target.replaceAll("*", middle));
  });
}

function targetsOf(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(targetsOf);
  return isJsonObject(value) ? CONDITIONS.flatMap((condition) => targetsOf(value[condition])) : [];
}
