import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import { CTX, toolsOn } from "@cambium/agentfs";
import { stopAgent } from "@cambium/sdk/agent-process";
import { printLines } from "../tree/here.ts";
import { onlyName, targetOf } from "./target.ts";

const TOOL = "agent.stop";
/** Set for that tool, so that it can call `agent stop` to do the stopping. */
const IN_TOOL = "CTX_AGENT_STOP";

export async function stop(args: string[]): Promise<number> {
  const { tree, agent } = targetOf(onlyName(parseArgs({ args, allowPositionals: true }).positionals), "default");
  const tool = process.env[IN_TOOL] ? undefined : toolsOn(tree, [`${CTX}/tool`]).find(({ name }) => name === TOOL);
  if (tool) {
    const env = { ...process.env, CTX_ROOT: tree.root, [IN_TOOL]: "1" };
    const { status, error } = spawnSync(tool.file, [agent], { env, stdio: "inherit" });
    if (error) throw error;
    return status ?? 1;
  }
  const stopped = new Set([...(await stopAgent(process.env, agent)), agent]);
  return printLines([...stopped].map((name) => `${name}\tdead`));
}
