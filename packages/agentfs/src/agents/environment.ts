import { CTX, type Tree } from "../tree/layout.ts";
import type { Agent } from "./controls.ts";

export const AGENT_HOME = "/home/agent";

/** The variables of an agent's sandbox. Nothing of the host's environment is among them. */
export function agentEnvironment(tree: Tree, agent: Agent): Record<string, string> {
  return {
    CTX_ROOT: CTX,
    CTX_HOME: `${CTX}/home/${tree.uid}`,
    CTX_AGENT: agent.name,
    CTX_PATH: agent.path.join(":"),
    HOME: AGENT_HOME,
    USER: agent.name,
    PATH: `${CTX}/bin:/usr/local/bin:/usr/bin:/bin`,
    LANG: "C.UTF-8",
  };
}
