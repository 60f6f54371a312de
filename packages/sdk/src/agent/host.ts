import { fileURLToPath } from "node:url";
import { type Agent, findTree, type Lineage, type ModelChoice, type Tree } from "@cambium/agentfs";
import {
  agentParts,
  describeView,
  makeKeptFolders,
  type Placement,
  type PlanAccess,
  planView,
} from "@cambium/agentfs/runtime";
import type { Frame } from "@cambium/instructions";
import { createFileView, detectSandbox } from "@cambium/policy/sandbox";
import { CambiumError, type FileView } from "@cambium/protocol";
import type { HostOptions } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";

/** What `bin/ctx` starts, so that `tsh` runs in an agent's shell. Every chunk of the bundle lies in dist/, beside bin/. */
const PROGRAM = [
  process.execPath,
  ...["../bin", "../dist", "../package.json"].map((path) => fileURLToPath(new URL(path, import.meta.url))),
];

export function treeOf({ env, dirs }: Pick<Surroundings, "env" | "dirs">): Tree {
  if (!dirs) throw new CambiumError("config", "An agent needs a data folder. Set CAMBIUM_HOME.");
  return findTree(env, dirs.data);
}

export function viewOf(surroundings: Surroundings, lineage: Lineage, session: string, placement: Placement): FileView {
  const plan = planView(treeOf(surroundings), lineage, session, placement, surroundings.env);
  const undo = makeKeptFolders(plan);
  try {
    return { ...createFileView(plan), programs: PROGRAM };
  } catch (error) {
    undo();
    throw error;
  }
}

export function optionsOf(
  tree: Tree,
  agent: string,
  view: FileView,
  model: ModelChoice,
  plans?: PlanAccess,
): HostOptions {
  const { feature, guard, reread } = agentParts(tree, agent, view, plans);
  return { view, model, guard, features: [feature], frame: (usual) => frameOf(reread(), view, usual) };
}

export function frameOf({ name, instructions, template }: Agent, view: FileView, usual: Frame): Frame {
  return {
    agent: name,
    instructions: instructions || usual.instructions,
    template: template ?? usual.template,
    contract: [describeView(view), ...usual.contract.split("\n").filter((line) => /^(Platform|Date):/.test(line))].join(
      "\n",
    ),
  };
}

export async function requireBubblewrap({ env }: Surroundings): Promise<void> {
  const found = await detectSandbox(env);
  if (found.backend?.kind === "bubblewrap") return;
  const reason = found.backend
    ? "Only Linux has it; the sandbox of macOS cannot show a folder as /workspace."
    : found.reason;
  throw new CambiumError("config", `An agent runs only inside bubblewrap. ${reason}`);
}
