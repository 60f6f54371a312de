import { narrowed, readLineage } from "@cambium/agentfs";
import { withCeilings } from "@cambium/agentfs/runtime";
import type { JobSpec } from "@cambium/jobs";
import { optionsOf, requireBubblewrap, treeOf, viewOf } from "../agent/host.ts";
import type { HostOptions } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";

/** Makes a job's session one of an agent's, in the job's directory, and no more able than the plan's parent. */
export async function seatOf(
  surroundings: Surroundings,
  { name, session, under }: NonNullable<JobSpec["agent"]>,
): Promise<HostOptions> {
  await requireBubblewrap(surroundings);
  const tree = treeOf(surroundings);
  const placement = { workspace: surroundings.cwd, mounts: [], cwd: "/workspace" };
  const [agent, ...above] = readLineage(tree, name);
  const seated = narrowed(tree, agent, [...above, ...readLineage(tree, under)]);
  const view = viewOf(surroundings, [seated, ...above], session, placement);
  // The job's model was settled when it was asked for.
  const { guard, model: _, ...options } = optionsOf(tree, name, view, {});
  return { ...options, guard: (gate) => withCeilings(guard?.(gate) ?? gate, () => readLineage(tree, under)) };
}
