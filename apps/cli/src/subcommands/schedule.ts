import * as plans from "@cambium/agentfs/plans";
import { parseConfig } from "@cambium/config";
import { withFileLock as lock } from "@cambium/providers/lock";
import { UsageError } from "../exit.ts";
import { readPipedInput } from "../stdin.ts";
import { parse, withHelp } from "./tree/arguments.ts";
import { printLines, treeHere } from "./tree/here.ts";

const USAGE = `Usage: cambium schedule status PLAN [--done NODE]…    node, kind, agent, child, session, model, life, state
       cambium schedule advance PLAN [--done NODE]…   Hand over the nodes that are ready
       cambium schedule claim PLAN CHILD
       cambium schedule result PLAN CHILD done|error|cancelled [TEXT] [--ref PATH]…
       cambium schedule run PLAN [--done NODE]…       Do all that with jobs, independent nodes side by side
                            [--approval-mode MODE] [--max-cost USD]

PLAN is home/UID/agent/NAME/session/SESSION/context/plan.json. --done names a step that the parent has done itself.
`;

const ONE = { type: "string" } as const;
const MANY = { type: "string", multiple: true } as const;
const load = (path = ""): Promise<plans.Plan> =>
  plans.loadPlan(treeHere(), path, { cwd: process.cwd(), parse: parseConfig });

export const run = withHelp(USAGE, async ([verb, ...args]) => {
  if (process.env.CTX_AGENT)
    throw new UsageError("An agent's shell does not see enough of the tree for this. Call your tsh tool: schedule …");
  if (verb === "claim") return claim(args);
  if (verb === "result") return result(args);
  if (verb !== "status" && verb !== "advance" && verb !== "run") throw new UsageError(USAGE.trimEnd());
  const { values, positionals } = parse(args, USAGE, [1, 1], { done: MANY, "approval-mode": ONE, "max-cost": ONE });
  const { done: given, ...flags } = values;
  if (verb !== "run" && Object.keys(flags).length > 0) throw new UsageError(USAGE.trimEnd());
  const done = given?.flatMap((ids) => ids.split(",")) ?? [];
  const plan = await load(positionals[0]);
  if (verb === "advance") return printLines(plans.handoffLines(plan, await plans.advance(plan, done, lock)));
  const steps = plans.stepsOf(plan, done);
  if (verb === "status") printLines(steps.map((step) => plans.statusRow(plan, step)));
  plans.checkBacking(plan, steps);
  return verb === "run" ? (await import("./schedule/run.ts")).carryOut(plan, done, flags) : 0;
});

async function claim(args: string[]): Promise<number> {
  const [path, name = ""] = parse(args, USAGE, [2, 2]).positionals;
  const plan = await load(path);
  plans.backedChild(plan, name);
  return printLines([plans.childLine(plan, "claim", await plans.claim(plan.context, name, lock))]);
}

async function result(args: string[]): Promise<number> {
  const { values, positionals } = parse(args, USAGE, [3, 4], { ref: MANY });
  const [path, name = "", status = "", given] = positionals;
  if (!plans.isFinal(status)) throw new UsageError(`A result is ${plans.OUTCOMES.join(", ")}, not "${status}".`);
  const plan = await load(path);
  plans.backedChild(plan, name);
  const outcome = {
    status,
    text: given ?? (await readPipedInput()),
    refs: values.ref?.map((ref) => ({ type: "path", path: ref })),
  };
  return printLines([plans.childLine(plan, "result", await plans.finish(plan.context, name, outcome, lock))]);
}
