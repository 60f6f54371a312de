import { CambiumError, defineCommand, defineTool, type Feature, type SessionContext, topOf } from "@cambium/protocol";
import * as z from "zod";
import { factOf, lineageOf } from "./lineage.ts";
import type { PolicyOptions } from "./options.ts";

/** `{ on: boolean, plan?: string }`, where `plan` is the one that was approved. */
export const PLAN_MODE = "plan_mode";

/** The note that last told the model that plan mode is on. */
const PLAN_NOTE = "plan_note";

const READS_ONLY = "Plan mode is on: read and search, but change nothing. Writes and other commands are refused.";

export interface PlanMode {
  isOn(session: SessionContext): boolean;
  feature: Feature;
}

export function createPlanMode({ plan: startsOn = false, canAsk }: PolicyOptions): PlanMode {
  /** Sessions whose journal has taken over from `--plan`, unless a rewind has gone back to before it did. */
  const settled = new WeakSet<SessionContext>();
  const byFlag = (top: SessionContext): boolean => startsOn && !(settled.has(top) && PLAN_MODE in top.state.facts);
  const isOn = (session: SessionContext): boolean =>
    byFlag(topOf(session)) || lineageOf(session).some((each) => factOf(each, PLAN_MODE).on === true);

  async function set(session: SessionContext, data: { on: boolean; plan?: string }): Promise<void> {
    await session.append([{ type: "fact", kind: PLAN_MODE, data }], { sync: true });
    settled.add(session);
  }

  const canExit = (session: SessionContext): boolean => isOn(session) && !session.parent;
  const exit = defineTool({
    name: "exit_plan_mode",
    description: "Only in plan mode: show your plan and ask to start on it.",
    input: z.object({ plan: z.string().min(1) }),
    effects: (_, session) =>
      canExit(session) ? [{ kind: "consent", reason: "Approve this plan and leave plan mode?" }] : [],
    async run({ plan }, { session }) {
      if (!canExit(session)) {
        throw new CambiumError(
          "failed",
          isOn(session) ? "Report the plan to your parent instead." : "Plan mode is not on.",
        );
      }
      await set(session, { on: false, plan });
      await session.append([{ type: "fact", kind: PLAN_NOTE, data: null }]);
      return { text: "The plan is approved and plan mode is off. Carry it out.", pinned: true };
    },
  });

  function wanted(args: string, session: SessionContext): boolean {
    if (!/^(on|off|status|)$/i.test(args)) throw new CambiumError("failed", "Usage: /plan [on|off|status]");
    if (args.toLowerCase() === "status") return isOn(session);
    return args === "" ? !isOn(session) : args.toLowerCase() === "on";
  }

  const command = defineCommand({
    name: "plan",
    usage: "[on|off|status]",
    description: "Toggle plan mode, in which the agent only reads until you approve its plan.",
    immediate: true,
    effects: (args, session) =>
      wanted(args, session) === isOn(session)
        ? []
        : [{ kind: "consent", reason: "Only an operator can switch plan mode." }],
    async run(args, { session }) {
      const on = wanted(args, session);
      if (on !== isOn(session)) await set(session, { on });
      return {
        text: on ? "Plan mode is on: the agent only reads until you approve its plan." : "Plan mode is off.",
        data: { on },
      };
    },
  });

  function instruction(session: SessionContext): string {
    if (!canAsk || session.parent) return `${READS_ONLY} End with your findings or plan as the answer.`;
    return `${READS_ONLY} When you have a plan, call exit_plan_mode with it for the user to approve.`;
  }

  return {
    isOn,
    feature: {
      // Offered from the start wherever /plan could be approved, since adding it later would forfeit the cache.
      tools: canAsk || startsOn ? [exit] : [],
      commands: [command],
      async beforeRequest({ session }) {
        if (!session.parent && byFlag(session)) await set(session, { on: true });
        const on = isOn(session);
        const told = session.state.facts[PLAN_NOTE];
        // The note is given again if compaction has taken it out of view.
        if (on ? session.state.messages.some(({ label }) => label === told) : !told) return;
        const label = session.nextLabel("n");
        await session.append([
          { type: "note", label, text: on ? instruction(session) : "Plan mode is off. You may make changes." },
          { type: "fact", kind: PLAN_NOTE, data: on ? label : null },
        ]);
      },
    },
  };
}
