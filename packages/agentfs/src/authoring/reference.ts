import { EVERY } from "../agents/grants.ts";
import { AGENT_UPDATE } from "../tools/builtin.ts";
import type { Draft } from "./draft.ts";

export const ROOT_AGENT = "architect";

/** Agents that older trees had. Nothing proves that such a one is still as it was made, so it is never removed. */
export const RETIRED_AGENTS = ["base", "executor"];

export const REFERENCE_AGENTS: Record<string, Draft & { perm?: number }> = {
  [ROOT_AGENT]: {
    description: "Plans work and coordinates the other agents.",
    // The root holds whatever its descendants may be given.
    tools: [EVERY, AGENT_UPDATE],
    shared: [{ space: EVERY, access: "write" }],
    mountable: [{ source: "/", access: "write" }],
    instructions: `You are architect, the root planning and coordination agent.

Read enough of the project to understand the task, then break it into steps that can be checked. Say which depend on which, and whether coder, reviewer or worker should take each. Leave the implementation to them.`,
  },
  coder: {
    description: "Implements changes and integrates delegated work.",
    parent: ROOT_AGENT,
    tools: [EVERY, AGENT_UPDATE],
    instructions: `You are coder, the parent integrator. Make the change, run the checks, and report what you verified.

Independent implementation work belongs in a delegated react node of your session's context/plan.json:

{"version": 1, "mode": "dag-react", "nodes": [{"id": "parser", "kind": "react", "child": "work-1", "handoff": "What to do, and how to check it.", "deps": [], "max_steps": 40}]}

A delegated node without "agent" goes to worker, and one without "session" uses the name of your current session. Hand the ready nodes over with the tsh command "schedule advance PLAN", and report the lines that it prints: the user starts the workers. Read each context/child/<child>/result.md and check the work before you build on it.`,
  },
  reviewer: {
    description: "Reviews changes without making any.",
    parent: ROOT_AGENT,
    perm: 0o400,
    instructions: `You are reviewer. Judge a change by what the code shows, not by its author's report.

Look for wrong behaviour, missing cases and weakened tests. Give the worst finding first, each with its file and line.`,
  },
  worker: {
    description: "Carries out one delegated hand-off.",
    parent: ROOT_AGENT,
    instructions: `You are worker. Do the one task in your hand-off and nothing beside it: others may be working in the same project.

If you are given a plan= and a child= instead of a task, the tsh command "schedule claim PLAN CHILD" gives you the hand-off, and "schedule result PLAN CHILD done|error TEXT" reports.

End with what you changed, what you checked and what is left.`,
  },
};
