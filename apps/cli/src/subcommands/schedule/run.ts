import { childLine, type Plan, runPlan, type Step, stepsOf } from "@cambium/agentfs/plans";
import { printable } from "@cambium/cli";
import { withFileLock as lock } from "@cambium/providers/lock";
import { openCrew } from "@cambium/sdk/plans";
import { EXIT_CODES } from "../../exit.ts";
import type { Flags } from "../../flags.ts";
import { onInterrupt } from "../../interrupt.ts";
import { printWarnings, surroundingsOf } from "../../start.ts";
import { printLines } from "../tree/here.ts";

const tell = (text: string): void => void process.stderr.write(`cambium: ${printable(text)}\n`);

export async function carryOut(plan: Plan, done: readonly string[], flags: Flags): Promise<number> {
  const steps = stepsOf(plan, done);
  const open = steps.filter(
    ({ node, state }) => node.delegation && ["blocked", "ready", "pending", "active"].includes(state),
  );
  if (open.every(({ state }) => state === "blocked")) return conclude(steps);
  const surroundings = await surroundingsOf(flags);
  printWarnings(surroundings);
  const stop = new AbortController();
  const { signal } = stop;
  onInterrupt(() => stop.abort());
  try {
    const agents = [...new Set(open.map(({ node, child }) => child?.agent ?? node.agent))];
    await using workforce = await openCrew(surroundings, plan, { agents, signal, onNotice: tell });
    const onChange: Parameters<typeof runPlan>[1]["onChange"] = (verb, child) =>
      void printLines([childLine(plan, verb, child)]);
    const after = await runPlan(plan, { done, lock, workforce, signal, onChange });
    return signal.aborted ? EXIT_CODES.cancelled : conclude(after);
  } catch (error) {
    if (signal.aborted) return EXIT_CODES.cancelled;
    throw error;
  }
}

/** Says what keeps the plan from its end. */
function conclude(steps: readonly Step[]): number {
  for (const { node, child, state } of steps) {
    if (state === "ready")
      tell(`${node.id} has no hand-off, so it is ${node.agent}'s own step. Once it is done, add --done ${node.id}.`);
    if (state === "active") tell(`${node.id} is claimed by someone else. Run this again once it has a result.`);
    if (state === "error" || state === "cancelled")
      tell(`${node.id} ended as ${state}: see ${child?.folder}/result.md. To try again, remove that folder.`);
  }
  if (steps.some(({ state }) => state === "error" || state === "cancelled")) return EXIT_CODES.failed;
  return steps.every(({ state }) => state === "done") ? EXIT_CODES.done : EXIT_CODES.incomplete;
}
