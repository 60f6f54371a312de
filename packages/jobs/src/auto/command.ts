import {
  CambiumError,
  type CommandContext,
  type CommandResult,
  oneLine,
  type SessionContext,
  typedAt,
} from "@cambium/protocol";
import { abridged, counted } from "../agents/wording.ts";
import type { AutoOptions } from "./feature.ts";
import { type AutoRecord, type Request, recordOf, requestOf } from "./request.ts";
import { createRun, type Run } from "./run.ts";

const MOST_PLAN_CHARS = 12_000;

export async function auto(
  args: string,
  context: CommandContext,
  options: AutoOptions,
  runs: WeakMap<SessionContext, Run>,
): Promise<CommandResult> {
  const { session, cwd, exec } = context;
  const limits = options.settings.auto;
  const asked = requestOf(args, session);
  if (asked === "status") return status(recordOf(session), runs.get(session), context.origin.door);

  const { mode, planning, plan, sandboxed } = await options.standing(context);
  if (planning)
    throw new CambiumError("failed", "Plan mode is on. Approve the plan, or use /plan off, and then /auto.");
  if (asked.goal === null && asked.until === null && !session.state.messages.some(({ label }) => label[0] !== "n"))
    throw new CambiumError("failed", "There is no task to continue yet. Give a goal: /auto GOAL");
  const request = { ...asked, exec: asked.exec && limits.allow_exec };
  const goal = goalOf(request, plan, session);
  const { price } = await session.describeModel();

  const confined = (inSandbox: boolean): string => (inSandbox ? "in the sandbox" : "without a sandbox");
  const off = asked.exec ? "off: auto.allow_exec forbids --exec" : "off; --exec turns them on";
  const caps = [
    ...(request.loops === null ? [] : [counted(request.loops, "iteration")]),
    counted(limits.max_tool_calls, "tool call"),
    counted(limits.max_minutes, "minute"),
    `$${limits.max_cost}${price ? "" : " (but this model has no known price)"}`,
    counted(limits.max_tokens, "token"),
    `${counted(limits.stall_loops, "iteration")} without a change`,
  ];
  const text = [
    `Auto is on in ${cwd}.`,
    `Commands and code are ${request.exec ? `on, under the monitor and ${confined(sandboxed)}` : off}.`,
    ...(request.until === null
      ? []
      : [`Done when this succeeds, ${confined(Boolean(exec.sandbox))}: ${request.until}`]),
    `Limits: ${caps.join(", ")}.`,
  ].join("\n");

  const terms = [
    "Work on this unattended: nobody will answer a question. When it is done, or you are blocked, say so with your evidence. A monitor decides whether the run goes on.",
    request.exec ? "" : "You cannot run commands or code.",
    request.until === null
      ? ""
      : `Each time you stop, \`${request.until}\` is run for you. Only its success ends the run.`,
  ];
  const { director } = createRun({ request, goal, mode, context, options, runs });
  return { text, data: request, prompt: `${goal}\n\n${terms.filter(Boolean).join(" ")}`, director };
}

function goalOf({ goal, until }: Request, plan: string | undefined, { state }: SessionContext): string {
  if (goal !== null) return `Goal: ${goal}`;
  if (state.counters.u === 0 && until !== null) return `Goal: make \`${until}\` succeed.`;
  const task = "Goal: finish the current task of this conversation";
  return plan ? `${task}, by the approved plan:\n${abridged(plan, MOST_PLAN_CHARS)}` : `${task}.`;
}

function status(record: AutoRecord | undefined, run: Run | undefined, door: string): CommandResult {
  if (!record) return { text: "Auto is off. It has not run in this conversation.", data: { on: false } };
  const cut = `Cambium stopped during iteration ${record.iterations}, so the run's outcome is unknown. ${typedAt(door, "/auto resume")} restarts it.`;
  const goal = oneLine(record.goal ?? "the conversation's task", 200);
  if (run) return { text: `Auto is on. Goal: ${goal}\n${run.progress()}`, data: { on: true, ...record } };
  return { text: `Auto is off. Last goal: ${goal}\n${record.report ?? cut}`, data: { on: false, ...record } };
}
