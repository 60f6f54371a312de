import { basename, join, relative } from "node:path";
import { defineTool, messageOf, UNKNOWN_USAGE } from "@cambium/protocol";
import * as z from "zod";
import { checkoutOf } from "./checkout.ts";
import { copyCheckout } from "./copy.ts";
import { asJobLimit } from "./describe.ts";
import type { JobSpec, Review } from "./job.ts";
import { REVIEWER, reviewPrompt } from "./prompts.ts";
import { type Doer, type Workshop, work } from "./workshop.ts";

/** Never rejects, and never approves unless the reviewer called its tool to say so. */
export async function review(workshop: Workshop, doer: Doer, spec: JobSpec, report: string): Promise<Review> {
  let given: Omit<Review, "usage"> | undefined;
  const verdict = defineTool({
    name: "verdict",
    description: "Give your verdict on the change.",
    input: z.object({ decision: z.enum(["approve", "request_changes"]), findings: z.string() }),
    effects: () => [],
    async run({ decision, findings }) {
      given = { verdict: decision, text: findings };
      return { text: "Recorded. End your turn now." };
    },
  });
  try {
    const diff = await doer.changes();
    const { cwd, obstacle } = await prepareCopy(workshop, doer, spec);
    const options = { cwd, canRun: !obstacle, system: REVIEWER, feature: { tools: [verdict] } };
    const reviewer = await workshop.openReviewer(spec, options);
    try {
      const end = await work(reviewer, spec.origin, reviewPrompt(spec, report, diff, obstacle), workshop.link.halted);
      const { personal_data: data } = reviewer.context.state.facts;
      if (data) await doer.context.append([{ type: "fact", kind: "personal_data", data }]);
      const text = asJobLimit(end.reason, "reviewer", /--max-turns/) ?? end.text;
      return { verdict: "none", text, ...given, usage: end.usage };
    } finally {
      await reviewer.close();
    }
  } catch (error) {
    const text = workshop.link.halted.aborted ? "It was stopped." : `It could not run: ${messageOf(error)}`;
    return { verdict: "none", text, usage: UNKNOWN_USAGE };
  }
}

/** Without a copy the reviewer reads the checkout itself, which its worker still has locked. */
async function prepareCopy(
  { scratch, settings, link }: Workshop,
  doer: Doer,
  { cwd, tools }: JobSpec,
): Promise<{ cwd: string; obstacle?: string }> {
  const obstacle = tools.includes("bash") ? await doer.obstacle() : "the job has no shell";
  if (obstacle) return { cwd, obstacle };
  const top = checkoutOf(cwd) ?? cwd;
  const copy = join(scratch(), basename(top));
  const limits = { bytes: settings.reviewer.copy_limit_mb * 1e6, withholds: doer.withholds, signal: link.halted };
  try {
    await copyCheckout(top, copy, limits);
    return { cwd: join(copy, relative(top, cwd)) };
  } catch (error) {
    link.halted.throwIfAborted();
    return { cwd, obstacle: messageOf(error) };
  }
}
