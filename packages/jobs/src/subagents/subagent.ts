import { CambiumError, type Label, type Origin, type SessionContext, type TurnEnd } from "@cambium/protocol";
import type { AgentSettings } from "../agents/settings.ts";
import { showStep, watchChild } from "../agents/watch-child.ts";
import { counted } from "../agents/wording.ts";
import { MAX_DEPTH, PRESETS, type Preset, SUBAGENT_TOOL } from "./presets.ts";

export type Limits = AgentSettings["subagents"];

export interface Order {
  task: string;
  preset?: Preset | undefined;
  tools?: readonly string[] | undefined;
}

/** Who starts a subagent: a model's call, or without one a person. */
export interface Starter {
  session: SessionContext;
  origin: Origin;
  call?: Label;
}

export interface Report {
  /** It got to the end of its turn, even if only to say that it is blocked. */
  ok: boolean;
  outcome: TurnEnd["status"] | "blocked" | "killed" | "timed out";
  text: string;
}

export interface Subagent extends Starter {
  id: string;
  task: string;
  tools: readonly string[];
  progress: { state: "working" | Report["outcome"]; calls: number; latest: string };
  /** Its task first, and after that any question. */
  run(prompt: string, signal?: AbortSignal): Promise<Report>;
  kill(): Promise<void>;
}

const BRIEF =
  "You are a subagent. Your last message is all that is passed on, so make it a complete report. Your tools are fixed and nobody can approve a call: if the task needs more, say that you are blocked, and by what.";

export async function startSubagent(id: string, order: Order, starter: Starter, limits: Limits): Promise<Subagent> {
  const { session, origin, call } = starter;
  if (order.task.trim() === "") throw new CambiumError("failed", "A subagent needs a task.");
  const tools = toolsFor(order, starter, limits);
  const child = await session.spawn({ kind: "subagent", call, tools, origin, detached: call === undefined });
  const progress: Subagent["progress"] = { state: "working", calls: 0, latest: "" };
  const killed = new AbortController();
  const refused = new Set<string>();
  watchChild(child, {
    onCall(title) {
      Object.assign(progress, { calls: progress.calls + 1, latest: title });
      showStep(session, call, origin.door, `${id}: ${title}`);
    },
    onRefused(title, hint) {
      refused.add(title);
      const text = `Subagent ${id}: ${title} was refused.${hint ? ` To allow it: ${hint}` : ""}`;
      session.emit({ type: "notice", level: "warning", text });
    },
  });

  function reportOf({ status, text, reason }: TurnEnd, late: boolean): Report {
    const report = (outcome: Report["outcome"], remark: string): Report => ({
      ok: status === "done",
      outcome,
      text: [text, remark].filter(Boolean).join("\n\n") || "The subagent reported nothing.",
    });
    if (status === "cancelled" && late) {
      const limit = `${counted(limits.timeout_minutes, "minute")} (subagents.timeout_minutes)`;
      return report("timed out", `The subagent was killed after ${limit}, before it finished.`);
    }
    if (status === "cancelled" && killed.signal.aborted)
      return report("killed", "The subagent was killed before it finished.");
    if (status !== "done") return report(status, `The subagent did not finish. ${reason}`);
    // Said by the runtime, since a model may gloss over it.
    if (refused.size > 0) return report("blocked", `The subagent was blocked. Refused: ${[...refused].join("; ")}`);
    return report("done", "");
  }

  return {
    ...starter,
    id,
    task: order.task,
    tools,
    progress,
    async run(prompt, signal) {
      const deadline = AbortSignal.timeout(Math.ceil(limits.timeout_minutes * 60_000));
      const text = child.context.state.messages.length === 0 ? `${BRIEF}\n\n${prompt}` : prompt;
      refused.clear();
      progress.state = "working";
      try {
        const end = await child.run(text, AbortSignal.any([deadline, killed.signal, ...(signal ? [signal] : [])]));
        const report = reportOf(end, deadline.aborted);
        progress.state = report.outcome;
        return report;
      } catch (error) {
        progress.state = "failed";
        throw error;
      }
    },
    kill() {
      killed.abort(new CambiumError("failed", "The subagent was killed."));
      return child.close();
    },
  };
}

/** A preset gives what the parent has of it. A list is taken literally, so a name that the parent lacks is an error. */
function toolsFor({ preset, tools }: Order, { session: parent, call }: Starter, limits: Limits): string[] {
  const held = call ? parent.tools : parent.standingTools;
  const nests = limits.allow_nested && depthOf(parent) + 1 < MAX_DEPTH;
  // Some tools, such as `delegate`, are offered only to a conversation.
  const asChild: SessionContext = { ...parent, parent, info: { ...parent.info, kind: "subagent" } };
  const available = held
    .filter(({ name, offered }) => (name === SUBAGENT_TOOL ? nests : (offered?.(asChild) ?? true)))
    .map(({ name }) => name);
  // Some models fill an optional list with nothing.
  if (!tools?.length) {
    const wanted = [...(preset ? PRESETS[preset] : limits.default_tools), SUBAGENT_TOOL];
    return available.filter((name) => wanted.includes(name));
  }
  const missing = tools.find((name) => !available.includes(name));
  if (missing === undefined) return [...new Set(tools)];
  const lack = held.some(({ name }) => name === missing) ? "only a conversation can" : "its parent lacks it";
  const why = missing === SUBAGENT_TOOL ? "it may not start others (subagents.allow_nested)" : lack;
  throw new CambiumError(
    "failed",
    `A subagent cannot have "${missing}": ${why}. Available: ${available.join(", ") || "none"}.`,
  );
}

function depthOf({ parent }: SessionContext): number {
  return parent ? depthOf(parent) + 1 : 0;
}
