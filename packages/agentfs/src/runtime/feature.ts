import { join } from "node:path";
import { CambiumError, defineTool, type Feature, type FileView, type Gate, type Tool } from "@cambium/protocol";
import * as z from "zod";
import type { Agent } from "../agents/controls.ts";
import { type Lineage, readLineage } from "../agents/lineage.ts";
import { logEvent } from "../agents/state.ts";
import { SCHEDULE } from "../tools/builtin.ts";
import { statFile } from "../tools/stat.ts";
import { MAX_TEXT_BYTES, writeFile } from "../tree/files.ts";
import type { Tree } from "../tree/layout.ts";
import { policyRefusal, UPDATE_TOOL, withCeilings } from "./ceiling.ts";
import { type PlanAccess, scheduleTool } from "./schedule.ts";
import { tshCommand, tshTool } from "./tsh.ts";

/** What makes a session one of an agent's. */
export interface AgentParts {
  feature: Feature;
  guard(gate: Gate): Gate;
  /** Reads the control files again, which also settles the tools that are on offer. */
  reread(): Agent;
}

/** Without `plans` it cannot step through any, as befits a job whose outcome a plan records itself. */
export function agentParts(tree: Tree, name: string, view: FileView, plans?: PlanAccess): AgentParts {
  let known = readLineage(tree, name);
  function lineage(): Lineage {
    known = readLineage(tree, name);
    return known;
  }
  const scope = { tree, view, lineage, served: new Map(plans && [[SCHEDULE, scheduleTool(tree, name, plans)]]) };
  return {
    feature: {
      tools: [statFile, tshTool(scope), updateTool(known[0])],
      commands: [tshCommand(scope)],
      // A child's own tools, such as the one it reports with, are in no policy. The gate still has the last word.
      offers: (tool, session) => session.parent !== undefined || policyRefusal(known, tool.name) === undefined,
    },
    guard: (gate) => withCeilings(gate, lineage),
    reread: () => lineage()[0],
  };
}

function updateTool({ paths }: Agent): Tool {
  return defineTool({
    name: UPDATE_TOOL,
    description: "Replace your own system.md or prompt.template.md. It applies from your next run.",
    input: z.object({ file: z.enum(["system.md", "prompt.template.md"]), content: z.string() }),
    effects: () => [{ kind: "memory" }],
    async run({ file, content }, { session }) {
      if (Buffer.byteLength(content) > MAX_TEXT_BYTES)
        throw new CambiumError("failed", `${file} may have at most 1 MiB.`);
      writeFile(join(paths.controls, file), content);
      logEvent(paths, "agent.update", { file, session: session.info.key });
      return { text: `Replaced ${file}. It applies from the next run.` };
    },
  });
}
