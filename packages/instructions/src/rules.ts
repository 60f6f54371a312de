import { dirname, join, resolve } from "node:path";
import { resolvePath } from "@cambium/protocol";
import { claudeMemory, codexMemories } from "./other-agents.ts";
import { foldersDown, isWithin, statOf } from "./paths.ts";
import { type Owner, type Source, sourceAt } from "./reader.ts";
import { markdownLines, withoutRepeats } from "./sections.ts";
import type { Site } from "./site.ts";

const PROJECT_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "CLAUDE.local.md"];
const MAX_IMPORT_DEPTH = 4;
const MAX_IMPORTS = 50;

/** The instruction files of one folder of the project. */
export function folderRules(site: Site, folder: string): Source[] {
  if (site.settings.context_include_project === false) return [];
  return withoutRepeats(PROJECT_FILES.flatMap((name) => withImports(site, join(folder, name), "project")));
}

/** Everything that a session starts with, but for Cambium's own memory. */
export function loadRules(site: Site): Source[] {
  const { settings, reader, homes, workspace, root, cwd } = site;
  const inWorkspace = (name: string, include?: boolean | null): Source[] =>
    workspace && include !== false ? sourceAt(reader, join(workspace, name), "user") : [];
  const memories =
    homes && settings.context_include_memory !== false
      ? [
          ...claudeMemory(reader, join(homes.claude, "projects"), [cwd, root], settings.max_memory_lines),
          ...codexMemories(reader, homes.codex, settings.max_memory_lines),
        ]
      : [];
  const global =
    homes && settings.context_include_global !== false
      ? [
          ...withImports(site, join(homes.claude, "CLAUDE.md"), "user"),
          ...sourceAt(reader, join(homes.codex, "AGENTS.md"), "user"),
        ]
      : [];
  const sources = [
    ...memories,
    ...foldersDown(root, cwd).flatMap((folder) => folderRules(site, folder)),
    ...withoutRepeats([...global, ...inWorkspace("USER.md", settings.context_include_user)]),
    ...inWorkspace("SOUL.md", settings.context_include_soul),
    ...inWorkspace("IDENTITY.md"),
    ...inWorkspace("TOOLS.md"),
    ...settings.context_files.flatMap((name) => contextFile(site, name)),
  ];
  return sources.filter(
    ({ path, text }, index) => sources.findIndex((other) => other.path === path || other.text === text) === index,
  );
}

function contextFile({ reader, project, root, cwd }: Site, name: string): Source[] {
  const path = resolvePath(project?.setsContextFiles ? project.root : cwd, name);
  // The user's list may name a file, such as PLAN.md, that only some projects have.
  if (!statOf(path) && (project?.setsContextFiles || !isWithin(root, path)))
    reader.skip(path, "context_files names it, but there is no such file.");
  // Whoever named it, it is the project that decides where a link inside it leads.
  return sourceAt(reader, path, project?.setsContextFiles || isWithin(root, path) ? "project" : "user");
}

/** A file, followed by those that it brings in with Claude Code's `@path`. */
function withImports(site: Site, file: string, owner: Owner): Source[] {
  const seen = new Set<string>();
  function load(path: string, depth: number): Source[] {
    if (seen.has(path)) return [];
    if (seen.size > MAX_IMPORTS) {
      site.reader.skip(path, `${file} already imports ${MAX_IMPORTS} files.`);
      return [];
    }
    seen.add(path);
    return sourceAt(site.reader, path, owner).flatMap((source) => [
      source,
      ...(depth > 0 ? importsOf(site, source).flatMap((imported) => load(imported, depth - 1)) : []),
    ]);
  }
  return load(file, file.endsWith("AGENTS.md") ? 0 : MAX_IMPORT_DEPTH);
}

/** Most words that start with `@` are people or packages, so only one that names a file counts. */
function importsOf({ homes }: Site, { path, text }: Source): string[] {
  if (!text.includes("@")) return [];
  const prose = [...markdownLines(text)].flatMap(({ line, fenced }) => (fenced ? [] : line.replace(/`[^`]*`/g, "")));
  return Array.from(prose.join("\n").matchAll(/(?<=^|\s)@(\S*[^\s.,;:)])/g), ([, name = ""]) =>
    homes && name.startsWith("~/") ? join(homes.home, name.slice(2)) : resolve(dirname(path), name),
  ).filter((file) => statOf(file)?.isFile());
}
