import { CambiumError, type Effect, type Gate, type GateRequest } from "@cambium/protocol";
import { type Agent, type Ceiling, readAgent } from "../agents/controls.ts";
import { AGENT_UPDATE, BUILTIN_TOOLS } from "../tools/builtin.ts";
import { isGranted } from "../tools/path.ts";
import type { Tree } from "../tree/layout.ts";

export const UPDATE_TOOL = "agent_update";
export const TSH = "tsh";
/** The start of the name under which an executable passes the gate, so that none can pose as one of Cambium's tools. */
export const EXECUTABLE = "tool:";

/** They reach nothing but the conversation, the skills in the prompt and the list of tools. */
const ALWAYS = new Set([TSH, "recall", "edit_context", "skill_instructions"]);

const FAMILIES: Record<Effect["kind"], keyof Ceiling | undefined> = {
  read: "read",
  write: "write",
  memory: "write",
  command: "shell",
  code: "shell",
  host: "shell",
  consent: undefined,
};

/** An agent, then its parent, and so on. */
export type Lineage = readonly [Agent, ...Agent[]];

export function readLineage(tree: Tree, name: string): Lineage {
  const lineage: [Agent, ...Agent[]] = [readAgent(tree, name)];
  for (let parent = lineage[0].parent; parent !== undefined; parent = lineage.at(-1)?.parent) {
    if (lineage.some((agent) => agent.name === parent))
      throw new CambiumError("config", `The agent ${parent} is its own ancestor. Correct agent/${parent}.d/parent.`);
    lineage.push(readAgent(tree, parent));
  }
  return lineage;
}

/** Why no `policy` of the lineage lets the agent call a tool, by the name that the gate knows it by. */
export function policyRefusal(lineage: Lineage, name: string): string | undefined {
  if (ALWAYS.has(name)) return undefined;
  const native = name === "background" ? "bash" : name;
  const builtin = [...BUILTIN_TOOLS].find(([, tool]) => tool.native === native)?.[0];
  const inTree =
    name === UPDATE_TOOL ? AGENT_UPDATE : name.startsWith(EXECUTABLE) ? name.slice(EXECUTABLE.length) : builtin;
  // Rewriting its own prompt gives an agent no right that a parent could lack.
  const judges = name === UPDATE_TOOL ? lineage.slice(0, 1) : lineage;
  const lacking = judges.find((agent) => !(inTree ? isGranted(agent, inTree) : agent.tools.includes(name)));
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
