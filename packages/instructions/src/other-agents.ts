import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@cambium/protocol";
import { statOf } from "./paths.ts";
import type { Reader, Source } from "./reader.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const MAX_MEMORY_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 8;

/** Where other agents keep the user's files. */
export function agentHomes(env: Environment): { home: string; claude: string; codex: string } {
  const home = env.HOME || homedir();
  return {
    home,
    claude: env.CLAUDE_CONFIG_DIR || join(home, ".claude"),
    codex: env.CODEX_HOME || join(home, ".codex"),
  };
}

/** Claude Code's memory of the first of these project folders that has one. */
export function claudeMemory(reader: Reader, base: string, projects: readonly string[], maxLines: number): Source[] {
  const files = projects.map((project) => join(base, project.replace(/[^a-zA-Z0-9]/g, "-"), "memory", "MEMORY.md"));
  return withinLines(reader, files.filter(statOf).slice(0, 1), maxLines);
}

export function codexMemories(reader: Reader, codexHome: string, maxLines: number): Source[] {
  return withinLines(reader, visibleFiles(reader, join(codexHome, "memories"), MAX_DEPTH), maxLines);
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

function* visibleFiles(reader: Reader, path: string, depth: number): Generator<string> {
  const stats = statOf(path);
  if (stats?.isFile()) yield path;
  if (!stats?.isDirectory() || depth === 0) return;
  try {
    for (const name of readdirSync(path).sort()) {
      if (!name.startsWith(".")) yield* visibleFiles(reader, join(path, name), depth - 1);
    }
  } catch (error) {
    reader.skip(path, messageOf(error));
  }
}
