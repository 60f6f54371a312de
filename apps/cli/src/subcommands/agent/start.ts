import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { checkMount, type Mount } from "@cambium/agentfs";
import { checkPlacement } from "@cambium/agentfs/client";
import { startAgent } from "@cambium/sdk/agent-process";
import { asTyped } from "../../program.ts";
import { printLines } from "../tree/here.ts";
import { tell } from "./line.ts";
import { onlyName, SESSION_OPTION, targetOf } from "./target.ts";

export async function start(given: string[]): Promise<number> {
  const args = [...given];
  const mounts: Mount[] = [];
  for (let at = args.indexOf("--mount"); at >= 0; at = args.indexOf("--mount")) {
    const [, source, target, mode] = args.splice(at, 4);
    mounts.push(checkMount(source && resolve(source), target, mode));
  }
  const options = { ...SESSION_OPTION, cwd: { type: "string" }, "no-default-workspace": { type: "boolean" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const { agent, session } = targetOf(onlyName(positionals), values.session ?? "default");
  const workspace = values["no-default-workspace"] ? undefined : process.cwd();
  const placement = checkPlacement({ workspace, mounts, cwd: values.cwd });
  const { pid, warnings } = await startAgent(process.env, { agent, session, placement });
  for (const warning of warnings) tell(`cambium: ${asTyped(warning)}`);
  return printLines([`${agent}\tready\tsession=${session}\tpid=${pid}`]);
}
