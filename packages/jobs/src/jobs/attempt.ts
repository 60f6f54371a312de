import { defineCommand, type Feature, messageOf, type TurnEnd, UNKNOWN_USAGE } from "@cambium/protocol";
import { lockFileOf, takeCheckout } from "./checkout.ts";
import { HALT } from "./control.ts";
import { asJobLimit } from "./describe.ts";
import type { Job, Outcome } from "./job.ts";
import { ledgerFact, outcomeFact, report, requireJob } from "./ledger.ts";
import type { Halt, Link } from "./link.ts";
import { continuationPrompt, taskPrompt } from "./prompts.ts";
import { readResumePoint, saveResumePoint } from "./resume-point.ts";
import { type Doer, type Workshop, work } from "./workshop.ts";

export { checkoutOf } from "./checkout.ts";
export { requireJob } from "./ledger.ts";
export { type Link, openLink } from "./link.ts";
export type { Doer, Seat, Workshop } from "./workshop.ts";

/** The life of a worker: it owns the job's session, waits for the checkout, and records what came of the work. */
export async function runAttempt(workshop: Workshop, queued: Job): Promise<void> {
  const { journal, link, lock } = workshop;
  const { id, spec } = queued;
  const stopped = spec.continues ? await requireJob(journal, spec.continues) : undefined;
  const { variables } = stopped ? await readResumePoint(journal, stopped) : {};
  const doer = await workshop.openDoer(spec, haltFeature(link), variables);
  const record = (...facts: Parameters<Doer["context"]["append"]>[0]): Promise<unknown> =>
    doer.context.append(facts, { sync: true });
  let release: (() => void) | undefined;
  try {
    link.ready();
    // Only now that the lock is held is it certain that nobody else has run or cancelled it.
    const job = await requireJob(journal, id);
    if (job.state !== "queued") return;
    const file = lockFileOf(spec.cwd, workshop.lockFolder);
    release = lock && (await takeCheckout(journal, job, () => lock(file), link.halted));
    // The program may have gone while the lock was awaited.
    await link.check().catch(() => undefined);
    if (link.halted.aborted) {
      const halt: Halt = link.halted.reason;
      if (halt.by !== "person") return;
      await record(outcomeFact(job, { ...haltedBy(halt), text: "", usage: UNKNOWN_USAGE }));
    } else {
      await record(ledgerFact("job_start", true));
      const prompt = stopped ? continuationPrompt(stopped.outcome, variables) : taskPrompt(spec);
      const end = await work(doer, spec.origin, prompt, link.halted);
      const outcome = await outcomeOf(workshop, doer, end);
      await doer.stopPrograms();
      await record(outcomeFact(await requireJob(journal, id), outcome));
      if (spec.review && outcome.state === "done") {
        const { review } = await import("./review.ts");
        await record(ledgerFact("job_review", await review(workshop, doer, spec, outcome.text)));
      }
    }
    await report(journal, id);
  } finally {
    release?.();
    await doer.close();
  }
}

/** The state comes from how the loop ended the turn. Nothing that the model wrote has a part in it. */
async function outcomeOf({ journal, link }: Workshop, doer: Doer, end: TurnEnd): Promise<Outcome> {
  const { status, text, usage } = end;
  const reason = asJobLimit(end.reason, "doer", /--max-turns/);
  const outcome: Outcome = { state: status, text, reason, usage };
  if (status === "done") return outcome;
  if (status !== "incomplete") return link.halted.aborted ? { ...outcome, ...haltedBy(link.halted.reason) } : outcome;
  try {
    return { ...outcome, resume: await saveResumePoint(journal, doer.context.state.head ?? "", doer.variables()) };
  } catch (error) {
    return { ...outcome, reason: `${reason} It cannot be resumed, since no snapshot was saved: ${messageOf(error)}` };
  }
}

function haltedBy(halt: Halt): Pick<Outcome, "state" | "reason"> {
  if (halt.by === "person") return { state: "cancelled", reason: `Cancelled by ${halt.sender}.` };
  if (halt.by === "closing") return { state: "cancelled", reason: "The program that started it was closed." };
  const reason = "The program that started it died. It was not run again: check what it changed.";
  return { state: "indeterminate", reason };
}

function haltFeature(link: Link): Feature {
  const halt = defineCommand({
    name: HALT,
    description: "Cancel this job",
    immediate: true,
    async run(_args, { origin }) {
      link.halt({ by: "person", sender: origin.sender });
      return { text: "Cancelled." };
    },
  });
  return { commands: [halt] };
}
