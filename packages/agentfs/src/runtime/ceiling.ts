import type { Effect, Gate, GateRequest } from "@cambium/protocol";
import type { Agent, Ceiling } from "../agents/controls.ts";
import type { Lineage } from "../agents/lineage.ts";
import { AGENT_UPDATE, BUILTIN_TOOLS } from "../tools/builtin.ts";
import { isGranted } from "../tools/path.ts";

export const UPDATE_TOOL = "agent_update";
export const TSH = "tsh";
/** The start of the name under which an executable passes the gate, so that none can pose as one of Cambium's tools. */
export const EXECUTABLE = "tool:";

/** They reach nothing but the conversation, the skills in the prompt and the list of tools. */
const ALWAYS = new Set([TSH, "recall", "edit_context", "skill_instructions"]);

/** The only way to a server's tool that requests do not list. A call through them is judged as that tool's. */
const MCP_DOORS = new Set(["mcp_find", "mcp_call"]);

const FAMILIES: Record<Effect["kind"], keyof Ceiling | undefined> = {
  read: "read",
  write: "write",
  memory: "write",
  command: "shell",
  code: "shell",
  host: "shell",
  consent: undefined,
};

/** Why no `policy` of the lineage lets the agent call a tool, by the name that the gate knows it by. */
export function policyRefusal(lineage: Lineage, name: string): string | undefined {
  if (ALWAYS.has(name)) return undefined;
  const native = name === "background" ? "bash" : name;
  const builtin = [...BUILTIN_TOOLS].find(([, tool]) => tool.native === native)?.[0];
  const inTree =
    name === UPDATE_TOOL ? AGENT_UPDATE : name.startsWith(EXECUTABLE) ? name.slice(EXECUTABLE.length) : builtin;
  const names = (tool: string): boolean => tool === name || (MCP_DOORS.has(name) && tool.startsWith("mcp__"));
  const lacking = lineage.find((agent) => !(inTree ? isGranted(agent, inTree) : agent.tools.some(names)));
  return lacking && `agent/${lacking.name}.d/policy does not allow ${inTree ?? name}${whose(lineage, lacking)}.`;
}

function permRefusal(lineage: Lineage, effects: GateRequest["effects"]): string | undefined {
  for (const family of effects?.flatMap(({ kind }) => FAMILIES[kind] ?? []) ?? (["shell"] as const)) {
    const lacking = lineage.find(({ perm }) => !perm[family]);
    if (lacking) return `The mode of agent/${lacking.name}.d/perm rules out ${family} tools${whose(lineage, lacking)}.`;
  }
  return undefined;
}

function whose([agent]: Lineage, lacking: Agent): string {
  return lacking === agent ? "" : `, and ${agent.name} can do no more than its parent`;
}

/** The gate under an agent's ceilings. They are read for each call, and can only turn a verdict into a refusal. */
export function withCeilings(gate: Gate, lineage: () => Lineage): Gate {
  return {
    ...gate,
    async decide(request) {
      const { name, effects, call } = request;
      const agents = lineage();
      const exempt = call === undefined || effects?.length === 0;
      const leaves = effects?.some((effect) => effect.kind === "command" && effect.unsandboxed);
      const reason =
        (exempt ? undefined : policyRefusal(agents, name)) ??
        permRefusal(agents, effects) ??
        (leaves ? "An agent cannot leave its sandbox." : undefined);
      if (reason === undefined) return gate.decide(request);
      return { verdict: "deny", by: "agent ceiling", reason, bounds: { canRead: () => false, canWrite: () => false } };
    },
  };
}
