import { join, relative } from "node:path";
import { CambiumError } from "@cambium/protocol";
import {
  backingOf,
  type Child,
  type ChildStatus,
  createChild,
  exclusively,
  type Lock,
  readChild,
  requireBacking,
  requireChild,
} from "./children.ts";
import { type DelegatedNode, isDelegated, type Plan, type PlanNode } from "./plan.ts";

export interface Step {
  node: PlanNode;
  child: Child | undefined;
  /** A node without a child is `ready` once all its deps are done, and `blocked` until then. */
  state: ChildStatus | "ready" | "blocked";
}

/** `done` names the nodes that the parent has done itself. */
export function stepsOf({ nodes, context }: Plan, done: readonly string[]): Step[] {
  const unknown = done.find((id) => !nodes.some((node) => node.id === id));
  if (unknown !== undefined)
    throw new CambiumError("config", `--done ${unknown} is no node. They are ${nodes.map(({ id }) => id).join(", ")}.`);
  const found = nodes.map((node) => {
    const child = node.delegation && readChild(context, node.delegation.child);
    return { node, child, known: done.includes(node.id) ? ("done" as const) : child?.status };
  });
  const finished = new Set(found.flatMap(({ node, known }) => (known === "done" ? [node.id] : [])));
  return found.map(({ node, child, known }) => ({
    node,
    child,
    state: known ?? (node.deps.every((id) => finished.has(id)) ? "ready" : "blocked"),
  }));
}

/** Throws for the first unfinished node whose agent is missing. */
export function checkBacking({ tree }: Plan, steps: readonly Step[]): void {
  for (const { node, child, state } of steps)
    if (isDelegated(node) && state !== "done") requireBacking(tree, child?.agent ?? node.agent, node.delegation.child);
}

/** node, kind, agent, child, session, model, life, state */
export function statusRow({ tree }: Plan, { node, child, state }: Step): string {
  const agent = child?.agent ?? node.agent;
  const backing = backingOf(tree, agent);
  const { delegation } = node;
  const columns = [node.id, node.kind, agent, delegation?.child, child?.session ?? delegation?.session];
  return [...columns, backing?.model, backing?.life, state].map((value) => value ?? "-").join("\t");
}

/** Hands over every ready node, and gives the steps as they then are. A hand-off that exists is never rewritten. */
export async function advance(plan: Plan, done: readonly string[], lock: Lock): Promise<Step[]> {
  const ready = (steps: Step[]): DelegatedNode[] =>
    steps.flatMap(({ node, state }) => (state === "ready" && isDelegated(node) ? [node] : []));
  const steps = stepsOf(plan, done);
  checkBacking(plan, steps);
  if (ready(steps).length === 0) return steps;
  return exclusively(plan.context, lock, () => {
    for (const { agent, delegation } of ready(stepsOf(plan, done)))
      createChild(plan.context, { name: delegation.child, agent, session: delegation.session }, delegation.handoff);
    return stepsOf(plan, done);
  });
}

/** A child that has been handed over, and whose agent is still there. */
export function backedChild({ tree, context }: Plan, name: string): Child {
  const child = requireChild(context, name);
  requireBacking(tree, child.agent, name);
  return child;
}

export function handoffLines(plan: Plan, steps: readonly Step[]): string[] {
  return steps.flatMap(({ child, state }) => (child && state === "pending" ? childLine(plan, "handoff", child) : []));
}

/** All that a parent or a worker needs to know of a child, as `key=value` words. Paths are relative to the tree. */
export function childLine(plan: Plan, verb: string, { name, status, agent, session, folder }: Child): string {
  const backing = backingOf(plan.tree, agent);
  const path = (file: string): string => relative(plan.tree.root, join(folder, file));
  const fields = {
    node: plan.nodes.find(({ delegation }) => delegation?.child === name)?.id,
    ...{ child: name, status, agent, session, model: backing?.model, life: backing?.life },
    ...{ parent: `agent:${plan.parent.name}`, parent_session: plan.session, plan: relative(plan.tree.root, plan.file) },
    ...{ handoff: path("handoff.md"), result: path("result.md"), refs: path("refs.jsonl") },
  };
  return [verb, ...Object.entries(fields).map(([key, value]) => `${key}=${value ?? "-"}`)].join(" ");
}
