import { join } from "node:path";
import { isWithin, resolvePath } from "@cambium/protocol";
import { withImports } from "./imports.ts";
import { claudeMemory, codexMemories } from "./other-agents.ts";
import { foldersDown, statOf } from "./paths.ts";
import { type Owner, type Reader, type Source, sourceAt } from "./reader.ts";
import { claudeRules, cursorRules } from "./rule-folders.ts";
import { withoutRepeats } from "./sections.ts";
import type { Site } from "./site.ts";

/** The instruction files of one folder of the project. */
export function folderRules({ settings, reader, homes }: Site, folder: string): Source[] {
  if (settings.context_include_project === false) return [];
  const claudeFile = (name: string): Source[] => withImports(reader, homes?.home, join(folder, name), "project");
  return [
    ...withoutRepeats([
      ...claudeFile("CLAUDE.md"),
      ...claudeFile(".claude/CLAUDE.md"),
      ...agentsFile(reader, folder, "project"),
      ...sourceAt(reader, join(folder, ".cursorrules"), "project"),
      ...claudeFile("CLAUDE.local.md"),
    ]),
    ...claudeRules(reader, join(folder, ".claude", "rules"), "project"),
    ...cursorRules(reader, join(folder, ".cursor", "rules")),
  ];
}

/** As in Codex, an override that is not empty takes the place of AGENTS.md. */
function agentsFile(reader: Reader, folder: string, owner: Owner): Source[] {
  const override = sourceAt(reader, join(folder, "AGENTS.override.md"), owner);
  return override.length > 0 ? override : sourceAt(reader, join(folder, "AGENTS.md"), owner);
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
  const own = settings.context_include_global === false ? undefined : homes;
  const global = own
    ? [
        ...withImports(reader, own.home, join(own.claude, "CLAUDE.md"), "user"),
        ...agentsFile(reader, own.codex, "user"),
      ]
    : [];
  const sources = [
    ...memories,
    ...foldersDown(root, cwd).flatMap((folder) => folderRules(site, folder)),
    ...withoutRepeats([...global, ...inWorkspace("USER.md", settings.context_include_user)]),
    ...(own ? claudeRules(reader, join(own.claude, "rules"), "user") : []),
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
