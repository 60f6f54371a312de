import { parseArgs } from "node:util";
import { checkName, currentSession, requireAgent, type Tree } from "@cambium/agentfs";
import { UsageError } from "../../exit.ts";
import { treeHere } from "../tree/here.ts";

export interface AgentTarget {
  tree: Tree;
  agent: string;
  session: string;
}

export const SESSION_OPTION = { session: { type: "string" } } as const;

export function targetOf(agent: string | undefined, session: string | undefined): AgentTarget {
  if (agent === undefined) throw new UsageError('Name an agent. "cambium ls agent" lists them.');
  const tree = treeHere();
  requireAgent(tree, agent);
  return { tree, agent, session: session === undefined ? currentSession(tree, agent) : checkName("session", session) };
}

/** For an action that takes `NAME [--session S]` and nothing else. */
export function parseTarget(args: string[]): AgentTarget {
  const { values, positionals } = parseArgs({ args, options: SESSION_OPTION, allowPositionals: true });
  return targetOf(onlyName(positionals), values.session);
}

export function onlyName([name, extra]: string[]): string | undefined {
  if (extra !== undefined) throw new UsageError(`Name one agent; "${extra}" is one word too many.`);
  return name;
}
