import { existsSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { CambiumError, type JsonObject } from "@cambium/protocol";
import * as z from "zod";
import type { Agent } from "../agents/controls.ts";
import { readLineage } from "../agents/lineage.ts";
import { existingPath } from "../tree/browse.ts";
import { guarded } from "../tree/guarded.ts";
import type { Tree } from "../tree/layout.ts";
import { checkName } from "../tree/names.ts";
import { checkRequirement, requirement } from "./requirements.ts";

const MAX_NODES = 1000;
const DEFAULT_WORKER = "worker";

const node = z.strictObject({
  id: z.string(),
  kind: z.enum(["dag", "react"]),
  agent: z.string().optional(),
  deps: z.array(z.string()).default([]),
  requires: z.array(requirement).default([]),
  max_steps: z.int().positive().optional(),
  child: z.string().optional(),
  handoff: z.string().regex(/\S/, "must not be empty").optional(),
  session: z.string().optional(),
});

const schema = z.object({ version: z.literal(1), mode: z.literal("dag-react"), nodes: z.array(node).max(MAX_NODES) });

export interface Delegation {
  child: string;
  handoff: string;
  session: string;
}

export interface PlanNode {
  id: string;
  kind: "dag" | "react";
  agent: string;
  deps: string[];
  maxSteps: number | undefined;
  /** Without one, the node is the parent's own step. */
  delegation: Delegation | undefined;
}

export type DelegatedNode = PlanNode & { delegation: Delegation };

export interface Plan {
  tree: Tree;
  file: string;
  /** The parent session's `context/`. */
  context: string;
  parent: Agent;
  session: string;
  nodes: PlanNode[];
}

export interface PlanOptions {
  cwd: string;
  /** Reads JSON, with comments. */
  parse(file: string, text: string): Promise<JsonObject>;
}

export function isDelegated(node: PlanNode): node is DelegatedNode {
  return node.delegation !== undefined;
}

/** Reads and checks the whole plan. Where it lies says whose it is. */
export async function loadPlan(tree: Tree, path: string, { cwd, parse }: PlanOptions): Promise<Plan> {
  const file = existingPath(tree, existsSync(resolve(cwd, path)) ? resolve(cwd, path) : path);
  const shown = relative(tree.root, file);
  const [, name, session] = /^home\/\d+\/agent\/([^/]+)\/session\/([^/]+)\/context\/plan\.json$/.exec(shown) ?? [];
  if (!name || !session)
    throw new CambiumError(
      "config",
      `${path} is no plan. One is at home/UID/agent/NAME/session/SESSION/context/plan.json.`,
    );
  const lineage = readLineage(tree, name);
  const parsed = schema.safeParse(
    await parse(shown, guarded(dirname(dirname(file)), "context").read("plan.json") ?? ""),
  );
  const fault = (text: string): CambiumError => new CambiumError("config", `${shown}: ${text}`);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw fault(`${z.core.toDotPath(issue?.path ?? [])}: ${issue?.message}.`);
  }
  const nodes = parsed.data.nodes.map((given) => {
    try {
      for (const required of given.requires) checkRequirement(tree, lineage, required);
      return nodeOf(given, name, session);
    } catch (error) {
      throw error instanceof CambiumError
        ? fault(`node ${JSON.stringify(given.id.slice(0, 80))}: ${error.message}`)
        : error;
    }
  });
  const problem = graphFault(nodes);
  if (problem) throw fault(problem);
  return { tree, file, context: dirname(file), parent: lineage[0], session, nodes };
}

function nodeOf(given: z.output<typeof node>, parent: string, parentSession: string): PlanNode {
  const { kind, deps, handoff } = given;
  const id = checkName("node", given.id);
  if (handoff === undefined && (given.child ?? given.session) !== undefined)
    throw new CambiumError("config", 'It is delegated, so it needs a "handoff" that says what to do.');
  const delegation =
    handoff === undefined
      ? undefined
      : {
          handoff,
          child: checkName("child", given.child ?? id),
          session: checkName("session", given.session ?? parentSession),
        };
  const agent = checkName("agent", given.agent?.replace(/^agent:/, "") ?? (delegation ? DEFAULT_WORKER : parent));
  return { id, kind, agent, deps, maxSteps: given.max_steps, delegation };
}

/** What keeps nodes from being carried out in some order, if anything. */
export function graphFault(nodes: readonly Pick<PlanNode, "id" | "deps" | "delegation">[]): string | undefined {
  const repeated = (names: string[]): string | undefined => names.find((name, index) => names.indexOf(name) < index);
  const twice =
    repeated(nodes.map(({ id }) => id)) ?? repeated(nodes.flatMap(({ delegation }) => delegation?.child ?? []));
  if (twice) return `"${twice}" is used twice. Give each node its own id and child.`;
  const depsOf = new Map(nodes.map(({ id, deps }) => [id, deps]));
  const sound = new Set<string>();
  const trail: string[] = [];
  function visit(id: string): string | undefined {
    if (sound.has(id)) return undefined;
    if (trail.includes(id))
      return `the plan has a cycle: ${[...trail.slice(trail.indexOf(id)), id].join(" → ")}. Remove one of these deps.`;
    const deps = depsOf.get(id);
    if (!deps) return `node "${trail.at(-1)}" depends on ${JSON.stringify(id)}, which is no node. Correct its deps.`;
    trail.push(id);
    const problem = firstFault(deps);
    trail.pop();
    sound.add(id);
    return problem;
  }
  const firstFault = (ids: Iterable<string>): string | undefined => Iterator.from(ids).map(visit).find(Boolean);
  return firstFault(depsOf.keys());
}
