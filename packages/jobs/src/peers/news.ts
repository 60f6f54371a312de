import type { Job, Principal } from "../jobs/job.ts";
import { boundedReason, boundedReport, type News } from "./notice.ts";

/** All that its requester should know of a job by now. */
export function newsOf(job: Job, principal: Principal, self: string, mask: (text: string) => string): News[] {
  const { outcome, review, calls, refused } = job;
  const about = { job: principal.job, to: principal.bot };
  if (!outcome) return [{ ...about, kind: "accept", text: "" }];
  const whole = `job ${job.id} of ${self}`;
  const shown = (text: string): string =>
    job.personal ? `[The job read personal files, so this stays in ${whole}.]` : boundedReport(mask(text), whole);
  const { state, usage } = outcome;
  const reason = outcome.reason && boundedReason(mask(outcome.reason));
  const reviewDue = job.spec.review && state === "done";
  const result: News = {
    ...about,
    kind: "result",
    state,
    reason,
    calls,
    refused,
    usage,
    reviewDue,
    text: shown(outcome.text),
  };
  return review ? [result, { ...about, kind: "review", ...review, text: shown(review.text) }] : [result];
}
