import { command } from "./command.ts";
import { installOldNode } from "./old-node.ts";

export default async function setup(): Promise<void> {
  await Promise.all([command(["node", "tooling/pack/pack.ts"]), installOldNode()]);
}
