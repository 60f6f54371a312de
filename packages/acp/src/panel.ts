import type { AvailableCommand, SessionMode, SessionUpdate } from "@agentclientprotocol/sdk";
import type { Command } from "@cambium/protocol";
import type { Backend, Status } from "./backend.ts";

/** An editor has one mode picker, so plan mode stands among the approval modes. */
const PLAN: SessionMode = { id: "plan", name: "Plan", description: "the agent only reads until you approve its plan." };

export function modesOf({ modes }: Pick<Backend, "modes">): SessionMode[] {
  const approval = Object.entries(modes).map(([id, description]) => ({
    id,
    name: id.charAt(0).toUpperCase() + id.slice(1),
    description,
  }));
  return [...approval, PLAN];
}

export function modeOf({ mode, planning }: Status): string {
  return planning ? PLAN.id : mode;
}

/** The new mode comes first, so that leaving plan mode never uncovers a looser one. */
export function linesForMode(id: string, { planning }: Status): string[] {
  return id === PLAN.id ? ["/plan on"] : [`/permissions mode ${id}`, ...(planning ? ["/plan off"] : [])];
}

export function commandsUpdate(commands: readonly Command[]): SessionUpdate {
  const availableCommands = commands.map(
    ({ name, description, usage }): AvailableCommand => ({
      name,
      description: description.split("\n", 1).join(""),
      ...(usage && { input: { hint: usage } }),
    }),
  );
  return { sessionUpdate: "available_commands_update", availableCommands };
}

/** What the editor shows around the thread, where it has changed. */
export function statusUpdates(before: Status, now: Status): SessionUpdate[] {
  const shown = updatesOf(before).map((update) => JSON.stringify(update));
  return updatesOf(now).filter((update) => !shown.includes(JSON.stringify(update)));
}

function updatesOf(status: Status): SessionUpdate[] {
  const { tasks, context, costUsd } = status;
  const entries = tasks.map((task) => ({
    content: task.text,
    priority: "medium" as const,
    status: task.status === "done" ? ("completed" as const) : task.status,
  }));
  const cost = costUsd === null ? {} : { cost: { amount: costUsd, currency: "USD" } };
  const updates: SessionUpdate[] = [
    { sessionUpdate: "current_mode_update", currentModeId: modeOf(status) },
    { sessionUpdate: "plan", entries },
  ];
  if (context.limit === null) return updates;
  return [...updates, { sessionUpdate: "usage_update", used: context.tokens, size: context.limit, ...cost }];
}
