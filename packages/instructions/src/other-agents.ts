import { readdirSync } from "node:fs";
import { join } from "node:path";
import { homeOf, messageOf } from "@cambium/protocol";
import { statOf } from "./paths.ts";
import type { Owner, Reader, Source } from "./reader.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const MAX_MEMORY_BYTES = 4 * 1024 * 1024;
const MAX_FOLDERS = 200;
const CLAUDE_NAME_LENGTH = 200;

/** Where other agents keep the user's files. */
export function agentHomes(env: Environment): { home: string; claude: string; codex: string; cursor: string } {
  const home = homeOf(env);
  return {
    home,
    claude: env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
    codex: env.CODEX_HOME || join(home, ".codex"),
    cursor: join(home, ".cursor"),
  };
}

/** Claude Code's memory of the first of these project folders that has one. */
export function claudeMemory(reader: Reader, base: string, projects: readonly string[], maxLines: number): Source[] {
  const files = projects.map((project) => join(base, claudeFolder(base, project), "memory", "MEMORY.md"));
  return withinLines(reader, files.filter(statOf).slice(0, 1), maxLines);
}

/** Claude Code cuts a long name and adds a hash that differs between its builds, so that name is found by its start. */
function claudeFolder(base: string, project: string): string {
  const name = project.replace(/[^a-zA-Z0-9]/g, "-");
  if (name.length <= CLAUDE_NAME_LENGTH || !statOf(base)?.isDirectory()) return name;
  const [only, ...others] = readdirSync(base).filter(
    (other) => other.slice(0, CLAUDE_NAME_LENGTH + 1) === `${name.slice(0, CLAUDE_NAME_LENGTH)}-`,
  );
  return only && others.length === 0 ? only : name;
}

export function codexMemories(reader: Reader, codexHome: string, maxLines: number): Source[] {
  return withinLines(reader, visibleFiles(reader, join(codexHome, "memories"), "user"), maxLines);
}

/** The files share one budget, in their order. */
function withinLines(reader: Reader, files: Iterable<string>, budget: number): Source[] {
  const sources: Source[] = [];
  let left = budget;
  for (const path of files) {
    if (left <= 0) break;
    const lines = reader.read(path, "user", MAX_MEMORY_BYTES)?.split("\n");
    if (!lines) continue;
    const cut = lines.length > left ? [`[${lines.length - left} more lines are left out.]`] : [];
    sources.push({ kind: "memory", path, text: [...lines.slice(0, left), ...cut].join("\n") });
    left -= lines.length;
  }
  return sources;
}

/** The files under a path that are not hidden, sorted. A folder that links lead back to is read once. */
export function* visibleFiles(reader: Reader, path: string, owner: Owner, seen = new Set<string>()): Generator<string> {
  const stats = statOf(path);
  if (stats?.isFile()) yield path;
  if (!stats?.isDirectory() || seen.size >= MAX_FOLDERS) return;
  try {
    const real = reader.admit(path, owner);
    if (real === undefined || seen.has(real)) return;
    seen.add(real);
    for (const name of readdirSync(path).sort()) {
      if (!name.startsWith(".")) yield* visibleFiles(reader, join(path, name), owner, seen);
    }
  } catch (error) {
    reader.skip(path, messageOf(error));
  }
}
