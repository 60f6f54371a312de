import { existsSync, lstatSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { namesIn } from "./files.ts";
import { hostPath, type Tree } from "./layout.ts";

const CLASSES = ["agent", "model", "tool"];

/** The host's path for one that is given relative to the tree, under `/ctx`, or in full. It need not exist. */
export function pathInTree(tree: Tree, path: string): string {
  const inside = (file: string): boolean => relative(tree.root, file).split("/")[0] !== "..";
  // A tree may itself be somewhere under /ctx.
  const file = hostPath(tree, path.startsWith(`${tree.root}/`) ? relative(tree.root, path) : path);
  if (inside(file)) return file;
  throw new CambiumError("config", `${path} is outside the tree. Give a path such as agent/coder.d/system.md.`);
}

export function requireTree({ root }: Tree): void {
  if (!existsSync(root)) throw new CambiumError("not_found", `There is no tree at ${root}. Run "cambium bootstrap".`);
}

export function existingPath(tree: Tree, path: string): string {
  const file = pathInTree(tree, path);
  if (existsSync(file)) return file;
  requireTree(tree);
  throw new CambiumError("not_found", `${path} is not in the tree at ${tree.root}. Run "cambium ls" to look around.`);
}

/** Under `agent`, `model` and `tool`, the objects without their sockets and controls. Elsewhere, every name. */
export function list(tree: Tree, path: string): string[] {
  const file = existingPath(tree, path);
  if (!statSync(file).isDirectory()) return [path];
  const parts = relative(tree.root, file).split("/");
  const holdsObjects = CLASSES.includes(parts[0] ?? "") && !parts.some((part) => part.endsWith(".d"));
  return holdsObjects ? objectsIn(file) : namesIn(file);
}

function objectsIn(directory: string): string[] {
  return namesIn(directory).flatMap((name) => {
    if (/\.(d|sock)$/.test(name)) return [];
    const file = join(directory, name);
    return lstatSync(file).isDirectory() ? objectsIn(file).map((inner) => `${name}/${inner}`) : [name];
  });
}
