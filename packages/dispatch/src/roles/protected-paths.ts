import { relative, sep } from "node:path";

/** What is loaded as instructions or configuration from any folder, in lower case, as some file systems compare. */
const AT_ANY_DEPTH = new Set(
  [
    ...["IDENTITY.md", "TOOLS.md", "USER.md", "SOUL.md", "HEARTBEAT.md", "SKILL.md", "MEMORY.md"],
    ...["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", ".cursorrules"],
    ...[".mcp.json", ".cambium", ".claude", ".codex", ".cursor", ".agents", ".git"],
  ].map((name) => name.toLowerCase()),
);

/** Whether a path within `folder` is protected by its name alone. */
export function hasProtectedName(folder: string, path: string): boolean {
  const segments = relative(folder, path).toLowerCase().split(sep);
  return segments[0] === "skills" || segments.some((segment) => AT_ANY_DEPTH.has(segment));
}
