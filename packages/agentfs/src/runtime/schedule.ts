import { parseArgs } from "node:util";
import { CambiumError, defineTool, type Tool } from "@cambium/protocol";
import * as z from "zod";
import { claim, finish, handoffOf, isFinal, type Lock } from "../plans/children.ts";
import { loadPlan, type PlanOptions } from "../plans/plan.ts";
import { advance, backedChild, childLine, handoffLines, statusRow, stepsOf } from "../plans/schedule.ts";
import { SCHEDULE } from "../tools/builtin.ts";
import type { Tree } from "../tree/layout.ts";
import { EXECUTABLE } from "./ceiling.ts";

const HELP = `Step through a plan: status|advance PLAN [--done NODE]… for your own, and for a child that is handed to you, claim PLAN CHILD, then result PLAN CHILD done|error|cancelled TEXT.`;

export type PlanAccess = Pick<PlanOptions, "parse"> & { lock: Lock };

/** `cambium schedule` for an agent. It runs outside the sandbox, since a worker does not see its parent's plan. */
export function scheduleTool(tree: Tree, agent: string, { lock, parse }: PlanAccess): Tool {
  return defineTool({
    name: EXECUTABLE + SCHEDULE,
    description: HELP,
    input: z.object({ args: z.array(z.string()), stdin: z.string().optional() }),
    effects: ({ args }) => (args[0] === "status" ? [] : [{ kind: "memory" }]),
    async run({ args, stdin = "" }) {
      const [verb, path, name = "", status = "", ...words] = args;
      const steps = verb === "status" || verb === "advance";
      if (!path || !(steps || verb === "claim" || (verb === "result" && isFinal(status)))) throw failure(HELP);
      const plan = await loadPlan(tree, path, { cwd: tree.root, parse });
      if (steps) {
        if (plan.parent.name !== agent)
          throw failure(`That plan is ${plan.parent.name}'s. You can ${verb} only yours.`);
        const { values } = parseArgs({ args: args.slice(2), options: { done: { type: "string", multiple: true } } });
        const done = values.done?.flatMap((ids) => ids.split(",")) ?? [];
        const lines =
          verb === "status"
            ? stepsOf(plan, done).map((step) => statusRow(plan, step))
            : handoffLines(plan, await advance(plan, done, lock));
        return { text: lines.join("\n") || "Nothing is pending." };
      }
      const child = backedChild(plan, name);
      if (![child.agent, plan.parent.name].includes(agent))
        throw failure(`${name} is handed to ${child.agent}, not to you.`);
      if (verb === "result" && isFinal(status))
        return {
          text: childLine(
            plan,
            verb,
            await finish(plan.context, name, { status, text: words.join(" ") || stdin }, lock),
          ),
        };
      return { text: `${childLine(plan, "claim", await claim(plan.context, name, lock))}\n\n${handoffOf(child)}` };
    },
  });
}

function failure(message: string): CambiumError {
  return new CambiumError("failed", message);
}
