import { agentEnvironment, readAgent } from "@cambium/agentfs";
import { printLines, treeHere } from "../tree/here.ts";

export function env([name = ""]: string[]): number {
  const tree = treeHere();
  return printLines(Object.entries(agentEnvironment(tree, readAgent(tree, name))).map((pair) => pair.join("=")));
}
