import { CambiumError, type Command, defineTool, type Feature, type SessionContext } from "@cambium/protocol";
import * as z from "zod";
import type { AgentSettings } from "../agents/settings.ts";
import { PRESET_NAMES, SUBAGENT_TOOL } from "./presets.ts";
import type { Team } from "./team.ts";

/** The tool and the four commands. Nothing else is loaded until one is used. */
export function subagentFeature({ subagents: settings }: Pick<AgentSettings, "subagents">): Feature {
  const teams = new WeakMap<SessionContext, Promise<Team>>();

  function teamOf(session: SessionContext): Promise<Team> {
    if (!settings.enabled) throw new CambiumError("failed", "Subagents are turned off (subagents.enabled).");
    if (session.parent) return teamOf(session.parent);
    const team = teams.get(session) ?? import("./team.ts").then(({ createTeam }) => createTeam(settings));
    teams.set(session, team);
    return team;
  }

  const tool = defineTool({
    name: SUBAGENT_TOOL,
    description: "Get a fresh agent's report on a task. It sees only `task`. Runs in parallel. Only `work` can edit.",
    groups: ["chat"],
    concurrent: true,
    input: z.object({
      task: z.string(),
      preset: z.enum(PRESET_NAMES).optional(),
      tools: z.array(z.string()).optional(),
    }),
    // Each of the subagent's own calls passes the gate.
    effects: () => [],
    run: async (input, context) => (await teamOf(context.session)).serve(input, context),
  });

  const run =
    (name: "spawn" | "list" | "ask" | "kill"): Command["run"] =>
    async (args, context) =>
      (await import("./commands.ts"))[name](args, context, await teamOf(context.session));

  return {
    tools: settings.enabled ? [tool] : [],
    commands: [
      {
        name: "spawn",
        usage: "[options] TASK",
        description: [
          "Start a subagent, which works while you go on.",
          "  --preset NAME  investigate, minimal or work",
          "  --tools A,B    exactly these tools",
        ].join("\n"),
        immediate: true,
        run: run("spawn"),
      },
      { name: "agents", description: "List the subagents and what each is doing.", immediate: true, run: run("list") },
      { name: "ask", usage: "ID PROMPT", description: "Ask a subagent something more.", run: run("ask") },
      { name: "kill", usage: "ID | all", description: "End a subagent.", immediate: true, run: run("kill") },
    ],
  };
}
