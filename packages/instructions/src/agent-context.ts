import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { withImports } from "./imports.ts";
import { agentHomes, claudeMemory, codexMemories, type Environment } from "./other-agents.ts";
import { repositoryRoot, statOf } from "./paths.ts";
import { createReader, type Owner, type ReaderOptions, renderSources, type Source, sourceAt } from "./reader.ts";
import { withoutRepeats } from "./sections.ts";

const AGENTS = ["claude", "codex", "cambium", "corteza", "llamar"];

/** Each `include` option forces its part in or out. Left out, a part is loaded unless the agent loads it itself. */
export interface AgentContextOptions extends Partial<Omit<ReaderOptions, "root">> {
  /** `claude`, `codex` or `cambium`. Left out, it is `cambium`, which is given everything. */
  agent?: string | null;
  /** By default the process's directory. */
  projectDir?: string;
  /** Holds SOUL.md and USER.md. Without it they are skipped. */
  workspaceDir?: string | null;
  /** By default `~/.claude/projects`. */
  memoryBase?: string;
  /** By default `~/.claude/CLAUDE.md`. */
  claudeGlobalPath?: string;
  includeMemory?: boolean | null;
  includeProject?: boolean | null;
  includeGlobal?: boolean | null;
  includeSoul?: boolean | null;
  /** From each source of memory; 100 by default. */
  maxMemoryLines?: number;
  /** Gives `HOME`, `CLAUDE_CONFIG_DIR` and `CODEX_HOME`. By default the process's. */
  env?: Environment;
}

/** The memory and instructions that an agent does not load by itself, as one text. It is empty when there are none. */
export function agentContext(options: AgentContextOptions = {}): string {
  const { includeMemory, includeProject, includeGlobal, includeSoul, maxMemoryLines = 100 } = options;
  const agent = options.agent ?? "cambium";
  if (!AGENTS.includes(agent)) fail(`"${agent}" is not a known agent. Use claude, codex or cambium.`);
  if (!Number.isInteger(maxMemoryLines) || maxMemoryLines < 0)
    fail("The limit on lines of memory must be a whole number, 0 or more.");
  const { home, claude, codex } = agentHomes(options.env ?? process.env);
  const absolute = (path: string): string => resolve(path.replace(/^~(?=$|\/)/, () => home));
  const given = absolute(options.projectDir ?? ".");
  if (!statOf(given)?.isDirectory()) fail(`${given} is not a directory. Check the project's path.`);
  const project = realpathSync(given);
  const root = repositoryRoot(project);
  const reader = createReader({ ...options, root, trusted: options.trusted ?? false });

  const inWorkspace = (name: string): string | undefined =>
    options.workspaceDir ? join(absolute(options.workspaceDir), name) : undefined;
  /** `files` pairs each path with the agent that loads that file by itself. */
  function merged(
    include: boolean | null | undefined,
    owner: Owner,
    files: [string | null, string | undefined][],
  ): Source[] {
    if (include === false) return [];
    const fresh: Source[] = [];
    const held: Source[] = [];
    for (const [loader, path] of files) {
      if (path === undefined) continue;
      // Claude Code follows imports, and many a CLAUDE.md is only `@AGENTS.md`.
      if (!include && loader === agent)
        held.push(...(agent === "claude" ? withImports(reader, home, path, owner) : sourceAt(reader, path, owner)));
      else fresh.push(...sourceAt(reader, path, owner));
    }
    return withoutRepeats(fresh, held);
  }

  const memoryBase = absolute(options.memoryBase ?? join(claude, "projects"));
  const claudeGlobal = absolute(options.claudeGlobalPath ?? join(claude, "CLAUDE.md"));
  return renderSources([
    ...((includeMemory ?? agent !== "claude")
      ? claudeMemory(reader, memoryBase, [project, given, root], maxMemoryLines)
      : []),
    ...((includeMemory ?? agent !== "codex") ? codexMemories(reader, codex, maxMemoryLines) : []),
    ...merged(includeProject, "project", [
      ["claude", join(project, "CLAUDE.md")],
      ["codex", join(project, "AGENTS.md")],
    ]),
    ...merged(includeGlobal, "user", [
      ["claude", claudeGlobal],
      [null, inWorkspace("USER.md")],
    ]),
    ...merged(includeSoul, "user", [[null, inWorkspace("SOUL.md")]]),
  ]);
}

function fail(message: string): never {
  throw new CambiumError("config", message);
}
