import { type Dirent, readdirSync } from "node:fs";
import { sep } from "node:path";
import { isWithin, messageOf } from "@cambium/protocol";
import { statOf } from "../paths.ts";
import type { Reader } from "../reader.ts";
import type { Site } from "../site.ts";
import { type SkillRoot, skillRoots } from "./roots.ts";
import { readSkill, type Skill, unmetRequirements } from "./skill.ts";

const MAX_FOLDERS = 10_000;

/** A SKILL.md as one root reaches it. All three paths have their links resolved. */
export interface Found extends Pick<Skill, "id" | "path" | "folder" | "tree"> {
  /** The length of the root's path when the file lies under it, and 0 when an alias leads to it. */
  specificity: number;
}

/** Every skill, sorted by id. One that cannot be read is reported through the site's reader. */
export function discoverSkills(site: Site): Skill[] {
  const { reader, settings, env } = site;
  const owners = new Map<string, Found>();
  const disabled = new Set<string>();
  for (const found of skillRoots(site).flatMap((root) => walkRoot(reader, root))) {
    // Disabled under one id is disabled under all, or another root could bring it back.
    if (settings.instruction_disabled.includes(found.id)) disabled.add(found.path);
    if (found.specificity >= (owners.get(found.path)?.specificity ?? 0)) owners.set(found.path, found);
  }
  const skills: Skill[] = [];
  for (const { id, path, folder, tree } of owners.values()) {
    try {
      const file = readSkill(path, folder);
      const unavailable = disabled.has(path) ? "is in instruction_disabled" : unmetRequirements(file.requires, env);
      skills.push(Object.assign(file, { id, folder, tree, unavailable }));
    } catch (error) {
      if (!disabled.has(path)) reader.skip(path, messageOf(error));
    }
  }
  return skills.sort((a, b) => (a.id < b.id ? -1 : 1));
}

export function walkRoot(reader: Reader, root: SkillRoot): Found[] {
  const found: Found[] = [];
  const visited = new Set<string>();
  let top = "";

  function walk(folder: string, tree: string, names: readonly string[]): void {
    if (visited.has(folder) || visited.size > MAX_FOLDERS) return;
    if (visited.add(folder).size > MAX_FOLDERS) {
      reader.skip(`The rest of ${root.path}`, `it has over ${MAX_FOLDERS} folders. Name a narrower root.`);
      return;
    }
    const entries = readdirSync(folder, { withFileTypes: true }).sort(realOnesFirst);
    for (const entry of entries) {
      try {
        visit(entry, folder, tree, names);
      } catch (error) {
        reader.skip(folder + sep + entry.name, messageOf(error));
      }
    }
  }

  function visit(entry: Dirent, folder: string, tree: string, names: readonly string[]): void {
    const { name } = entry;
    const isSkill = name === "SKILL.md";
    const isLink = entry.isSymbolicLink();
    if (!isSkill && (!(isLink || entry.isDirectory()) || name.startsWith(".") || name === "node_modules")) return;
    const isAlias = isLink && names.length === 0;
    const path = folder + sep + name;
    const real = isLink ? follow(path, isSkill, isAlias ? undefined : tree) : path;
    if (real === undefined) return;
    if (!isSkill) walk(real, isAlias ? real : tree, [...names, name]);
    else if (isLink || reader.admit(path, root.owner, real)) {
      const id = names.length > 0 ? `${root.id}:${names.join("/")}` : root.id;
      found.push({ id, path: real, folder, tree, specificity: isWithin(top, real) ? top.length : 0 });
    }
  }

  /** Where a link leads, if it may. An alias has no `tree` to stay in. */
  function follow(link: string, isSkill: boolean, tree: string | undefined): string | undefined {
    const target = statOf(link);
    if (!target && (isSkill || !tree)) return reader.skip(link, "it is a link that leads nowhere.");
    if (!isSkill && !target?.isDirectory()) return undefined;
    const real = reader.admit(link, root.owner);
    return real && tree && !isWithin(tree, real) ? reader.skip(link, `it is a link that leaves ${tree}.`) : real;
  }

  if (statOf(root.path)?.isDirectory()) {
    try {
      top = reader.admit(root.path, root.owner) ?? "";
      if (top) walk(top, top, []);
    } catch (error) {
      reader.skip(root.path, messageOf(error));
    }
  } else if (root.named) reader.skip(root.path, `instruction_roots.${root.id} names it, but there is no such folder.`);
  return found;
}

/** So that a folder keeps its own id when a link beside it leads there too. */
function realOnesFirst(a: Dirent, b: Dirent): number {
  return Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()) || (a.name < b.name ? -1 : 1);
}
