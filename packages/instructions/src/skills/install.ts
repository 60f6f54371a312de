import { cpSync, lstatSync, mkdtempSync, readlinkSync, realpathSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { CambiumError, isWithin, messageOf, resolvePath } from "@cambium/protocol";
import { statOf } from "../paths.ts";
import { makeFolder } from "../save.ts";
import { DATA_ROOT } from "../settings.ts";
import type { Site } from "../site.ts";
import { discoverSkills, walkRoot } from "./discover.ts";
import { type Running, runProgram } from "./program.ts";
import { gitSource } from "./request.ts";
import { findSkill, readSkill } from "./skill.ts";

function fail(message: string): never {
  throw new CambiumError("failed", message);
}

function storeOf({ dataDir }: Site): string {
  return dataDir ? join(dataDir, "skills") : fail("Skills are installed in Cambium's home, and this session has none.");
}

/** Copies a skill, or a folder of them, into the user's skills. Nothing in it is run. */
export async function installSkill(site: Site, source: string, force: boolean, running: Running): Promise<string> {
  const store = storeOf(site);
  makeFolder(store);
  // Hidden, so that no session finds a skill that is half copied.
  const stage = mkdtempSync(join(store, ".install-"));
  try {
    const from = await fetchSource(site, source, stage, running);
    if (isWithin(from, realpathSync(store))) fail(`${source} holds the installed skills. Name a skill's own folder.`);
    const found = walkRoot(site.reader, { id: "", path: from, owner: "user" }).filter(({ path }) =>
      isWithin(from, path),
    );
    if (found.length === 0) fail(`${source} holds no SKILL.md, so nothing was installed.`);
    const name = folderName(found.some(({ id }) => id === "") ? nameOf(from, source) : basename(from));
    const target = join(store, name);
    const replaced = lstatSync(target, { throwIfNoEntry: false }) !== undefined;
    if (replaced && !force) fail(`${name} is already installed. Add --force to replace it.`);

    const copy = join(stage, "copy");
    cpSync(from, copy, { recursive: true, verbatimSymlinks: true, filter: (path) => belongs(from, path) });
    if (replaced) renameSync(target, join(stage, "replaced"));
    renameSync(copy, target);
    const ids = found.map(({ id }) => `${DATA_ROOT}:${name}${id.replace(":", "/")}`);
    return `Installed ${ids.join(", ")} in ${target}.`;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

/** The source as a local folder, with links resolved. */
async function fetchSource({ cwd }: Site, source: string, stage: string, running: Running): Promise<string> {
  const git = gitSource(source);
  if (!git) {
    const path = resolvePath(cwd, source);
    const folder = basename(path) === "SKILL.md" ? dirname(path) : path;
    if (!statOf(folder)?.isDirectory()) fail(`${path} is neither a skill's folder nor a git URL.`);
    return realpathSync(folder);
  }
  const clone = join(realpathSync(stage), "clone", folderName(basename(git.url.replace(/^.*:/, ""), ".git")));
  const { ok, output } = await runProgram(running, ["git", "clone", "--quiet", "--depth=1", "--", git.url, clone], {
    env: { GIT_TERMINAL_PROMPT: "0" },
  });
  if (!ok) fail(`git could not clone it, so nothing was installed.\n${output}`);
  const folder = join(clone, git.folder);
  if (!statOf(folder)?.isDirectory() || !isWithin(clone, realpathSync(folder)))
    fail(`The repository has no folder ${git.folder}.`);
  return realpathSync(folder);
}

function nameOf(folder: string, source: string): string {
  try {
    return readSkill(join(folder, "SKILL.md")).name;
  } catch (error) {
    return fail(`The SKILL.md of ${source} was not installed: ${messageOf(error)}`);
  }
}

function folderName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_.-]+/gu, "-").replace(/^[.-]+|-$/g, "") || "skill";
}

/** An installed skill is trusted like the user's own, so it must bring no link to what lies outside it. */
function belongs(folder: string, path: string): boolean {
  if (basename(path) === ".git") return false;
  const stats = lstatSync(path);
  if (!stats.isSymbolicLink()) return stats.isFile() || stats.isDirectory();
  const link = readlinkSync(path);
  const stays = !isAbsolute(link) && isWithin(folder, resolve(dirname(path), link));
  return stays && statOf(path) !== undefined && isWithin(folder, realpathSync(path));
}

/** Removes an installed skill, or a folder of them. Of an alias, only the link goes. */
export function removeSkill(site: Site, wanted: string): string {
  const store = storeOf(site);
  let name = wanted.replace(`${DATA_ROOT}:`, "");
  if (name !== folderName(name) || !lstatSync(join(store, name), { throwIfNoEntry: false })) {
    const { id, path } = findSkill(discoverSkills(site), wanted);
    name = id.slice(DATA_ROOT.length + 1);
    const parent = dirname(join(store, name));
    const installed = id.startsWith(`${DATA_ROOT}:`) && isWithin(realpathSync(store), realpathSync(parent));
    if (!installed)
      fail(`${id} was not installed by Cambium. Delete ${path} yourself, or add the id to instruction_disabled.`);
  }
  rmSync(join(store, name), { recursive: true });
  return `Removed ${DATA_ROOT}:${name}.`;
}
