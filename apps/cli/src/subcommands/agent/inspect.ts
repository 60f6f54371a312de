import { agentEnvironment, processLines, readAgent, requireTree, statusLines } from "@cambium/agentfs";
import { parse } from "../tree/arguments.ts";
import { printLines, treeHere } from "../tree/here.ts";

function nameIn(action: string, args: string[]): string {
  return parse(args, `Usage: cambium agent ${action} NAME`, [1, 1]).positionals[0] ?? "";
}

export function status(args: string[]): number {
  return printLines(statusLines(treeHere(), nameIn("status", args)));
}

export function ps(args: string[]): number {
  parse(args, "Usage: cambium agent ps", [0, 0]);
  requireTree(treeHere());
  return printLines(processLines(treeHere()));
}

export function env(args: string[]): number {
  const tree = treeHere();
  const variables = agentEnvironment(tree, readAgent(tree, nameIn("env", args)), process.env);
  return printLines(Object.entries(variables).map((pair) => pair.join("=")));
}
