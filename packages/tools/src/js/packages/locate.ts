import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, isAbsolute, join } from "node:path";
import { resolvePath } from "@cambium/protocol";
import { memberLibraries } from "../runtime/members.ts";

/** Where a module's documentation is. A folder is absent when it is not installed. */
export type Located =
  | { kind: "file"; specifier: string; path: string }
  | { kind: "builtin"; specifier: string; typesRoot: string | undefined }
  | { kind: "package"; specifier: string; subpath: string; root: string | undefined; typesRoot: string | undefined };

/** Synchronous, because the gate is told what will be read before anything runs. */
export function locate(specifier: string, cwd: string, libpath: readonly string[]): Located {
  const folders = [...ancestors(cwd).map((folder) => join(folder, "node_modules")), ...libpath];
  const among = (libraries: readonly string[], name: string): string | undefined =>
    libraries.map((folder) => join(folder, name)).find((root) => existsSync(join(root, "package.json")));
  const find = (name: string): string | undefined => among(folders, name) ?? among(memberLibraries(cwd), name);

  if (/^[.~]/.test(specifier) || isAbsolute(specifier))
    return { kind: "file", specifier, path: resolvePath(cwd, specifier) };
  if (isBuiltin(specifier)) return { kind: "builtin", specifier, typesRoot: find("@types/node") };
  const [, name = specifier, rest = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
  const typesRoot = find(`@types/${name.replace(/^@(.*)\//, "$1__")}`);
  return { kind: "package", specifier, subpath: `.${rest}`, root: find(name), typesRoot };
}

export function readRoots(located: Located): string[] {
  if (located.kind === "file") return [located.path];
  return [located.kind === "package" ? located.root : undefined, located.typesRoot].filter(
    (root) => root !== undefined,
  );
}

function ancestors(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...ancestors(dirname(folder))];
}
