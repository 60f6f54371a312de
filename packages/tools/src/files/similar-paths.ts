import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, parse } from "node:path";
import { type Standpoint, shownPath } from "./paths.ts";
import { likeness, trigrams } from "./similarity.ts";

const MAX_DIRECTORIES = 300;
const UNLIKELY = /^(\..*|node_modules|dist|build|target|vendor|venv|__pycache__)$/;

/** What a missing path may have meant: a like name beside it, or the same name elsewhere in the project. */
export async function similarPaths(
  root: string,
  file: string,
  canRead: (file: string) => boolean,
  view?: Standpoint["view"],
): Promise<string[]> {
  const name = basename(file).toLowerCase();
  const beside = (await entries(dirname(file), canRead)).filter((entry) => alike(entry.name.toLowerCase(), name));
  const found = new Set([...beside.map(pathOf), ...(await namesakes(root, name, canRead))]);
  const wanted = trigrams(shownPath(root, file));
  return [...found]
    .filter(canRead)
    .map((path) => shownPath(root, path, view))
    .sort((a, b) => likeness(wanted, trigrams(b)) - likeness(wanted, trigrams(a)))
    .slice(0, 3);
}

function alike(a: string, b: string): boolean {
  const [stemA, stemB] = [parse(a).name, parse(b).name];
  const reordered = [...stemA].sort().join("") === [...stemB].sort().join("");
  return reordered || likeness(trigrams(stemA), trigrams(stemB)) >= 0.5;
}

async function namesakes(root: string, name: string, canRead: (file: string) => boolean): Promise<string[]> {
  const found: string[] = [];
  const queue = [root];
  for (const directory of queue) {
    for (const entry of await entries(directory, canRead)) {
      if (entry.name.toLowerCase() === name && !entry.isSymbolicLink()) found.push(pathOf(entry));
      if (entry.isDirectory() && !UNLIKELY.test(entry.name) && queue.length < MAX_DIRECTORIES)
        queue.push(pathOf(entry));
    }
  }
  return found;
}

async function entries(directory: string, canRead: (file: string) => boolean): Promise<Dirent[]> {
  return canRead(directory) ? readdir(directory, { withFileTypes: true }).catch(() => []) : [];
}

function pathOf(entry: Dirent): string {
  return join(entry.parentPath, entry.name);
}
