import { CTX, type Environment, type Tree } from "../tree/layout.ts";
import type { Agent } from "./controls.ts";

export const AGENT_HOME = "/home/agent";

/** The variables that an agent's sandbox sets. `PATH` goes on with the host's, since the sandbox shows its toolchains. */
export function agentEnvironment(tree: Tree, agent: Agent, host: Environment): Record<string, string> {
  return {
    CTX_ROOT: CTX,
    CTX_HOME: `${CTX}/home/${tree.uid}`,
    CTX_AGENT: agent.name,
    CTX_PATH: agent.path.join(":"),
    HOME: AGENT_HOME,
    USER: agent.name,
    PATH: `${CTX}/bin:${host.PATH ?? "/usr/local/bin:/usr/bin:/bin"}`
      .split(":")
      .filter((folder) => folder.startsWith("/"))
      .join(":"),
    TMPDIR: "/tmp",
    LANG: "C.UTF-8",
  };
}
