import { statSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../agents/controls.ts";
import { EVERY } from "../agents/grants.ts";
import type { Lineage } from "../agents/lineage.ts";
import { namesIn, readText, readValue } from "../tree/files.ts";
import { hostPath, type Tree } from "../tree/layout.ts";
import { isName } from "../tree/names.ts";
import { AGENT_UPDATE, BUILTIN_TOOLS, type Builtin } from "./builtin.ts";

export interface TreeTool {
  name: string;
  /** The executable, on the host. */
  file: string;
  /** From `NAME.d/description`. */
  description: string;
  /** Set when the file only stands for one of Cambium's own tools. */
  builtin: Builtin | undefined;
}

/** The executables on a `CTX_PATH`, by name. Of two with one name, the earlier directory's wins. */
export function toolsOn(tree: Tree, path: readonly string[]): TreeTool[] {
  const found = new Map<string, TreeTool>();
  for (const directory of path.map((entry) => hostPath(tree, entry))) {
    for (const name of namesIn(directory)) {
      const file = join(directory, name);
      if (found.has(name) || !isName(name) || !isExecutable(file)) continue;
      const builtin = BUILTIN_TOOLS.get(name);
      found.set(name, {
        name,
        file,
        description: readText(`${file}.d/description`)?.trim() ?? "",
        builtin: builtin && readValue(`${file}.d/native`) === builtin.native ? builtin : undefined,
      });
    }
  }
  return [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Whether `policy` names a tool, in the tree's spelling or in Cambium's. */
export function isGranted({ tools }: Pick<Agent, "tools">, name: string): boolean {
  if (tools.includes(EVERY) && name !== AGENT_UPDATE) return true;
  return tools.some((tool) => tool === name || tool === BUILTIN_TOOLS.get(name)?.native);
}

/** Why an agent may not call a tool, if it may not. Any other program can do anything, so it counts as the shell. */
export function refusalOf(lineage: Lineage, { name, builtin }: Pick<TreeTool, "name" | "builtin">): string | undefined {
  const family = builtin?.family ?? "shell";
  for (const agent of lineage) {
    if (!isGranted(agent, name)) return `agent/${agent.name}.d/policy does not allow ${name}`;
    if (!agent.perm[family]) return `the mode of agent/${agent.name}.d/perm rules out ${family} tools`;
  }
  return undefined;
}

function isExecutable(file: string): boolean {
  try {
    const stats = statSync(file);
    return stats.isFile() && (stats.mode & 0o111) !== 0;
  } catch {
    // A link that leads nowhere, or to itself, is no tool.
    return false;
  }
}
