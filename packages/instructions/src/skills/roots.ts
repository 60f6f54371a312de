import { join, relative } from "node:path";
import { isWithin } from "@cambium/protocol";
import { foldersDown } from "../paths.ts";
import type { Owner } from "../reader.ts";
import { DATA_ROOT } from "../settings.ts";
import type { Site } from "../site.ts";

export interface SkillRoot {
  id: string;
  path: string;
  owner: Owner;
  /** Set when the configuration names it, so that its absence is a mistake. */
  named?: boolean;
}

/** From the most general to the most specific. */
export function skillRoots({ settings, homes, dataDir, workspace, project, root, cwd }: Site): SkillRoot[] {
  const user: [string, string | undefined][] = [
    ["user-cursor", homes && join(homes.cursor, "skills")],
    ["user-codex", homes && join(homes.codex, "skills")],
    ["user-claude", homes && join(homes.claude, "skills")],
    ["user-agents", homes && join(homes.home, ".agents", "skills")],
    [DATA_ROOT, dataDir && join(dataDir, "skills")],
    ["workspace", settings.skills_dir ?? (workspace && join(workspace, "skills"))],
  ];
  const own = user.flatMap(([id, path]): SkillRoot[] => (path ? [{ id, path, owner: "user" }] : []));
  const kinds = {
    "project-cursor": ".cursor",
    "project-codex": ".codex",
    "project-claude": ".claude",
    "project-agents": ".agents",
    ...(dataDir && { project: ".cambium" }),
  };
  const inProject = foldersDown(root, cwd).flatMap((folder) =>
    Object.entries(kinds).map(
      ([id, name]): SkillRoot => ({
        id: folder === root ? id : `${id}/${relative(root, folder)}`,
        path: join(folder, name, "skills"),
        owner: "project",
      }),
    ),
  );
  const named = Object.entries({ ...settings.instruction_roots, ...project?.roots }).map(([id, path]): SkillRoot => {
    const projects = project?.roots?.[id] !== undefined && path !== settings.instruction_roots[id];
    return { id, path, owner: projects || isWithin(root, path) ? "project" : "user", named: true };
  });
  // When the project is the home itself, its `.claude/skills` is the user's.
  return [...own, ...inProject.filter(({ path }) => !own.some((other) => other.path === path)), ...named];
}
