import { addUsage, counted, type JsonObject, oneLine, type Question, typedAt, type Usage } from "@cambium/protocol";
import type { Job, Review } from "./job.ts";

const VERDICTS: Record<Review["verdict"], string> = {
  approve: "approved",
  request_changes: "changes requested",
  none: "no verdict",
};

/** The loop names a limit by its flag, but a job's own limits are settings. */
export function asJobLimit(
  reason: string | undefined,
  block: "doer" | "reviewer",
  flag = /--max-[a-z-]+/,
): string | undefined {
  return reason?.replace(flag, (name) => `jobs.${block}.${name.slice(2).replaceAll("-", "_")}`);
}

function stateOf({ state, question, review, outcome, finished, marks }: Job): string {
  if (question) return "running, and waits for approval";
  if (marks.cancelling && !outcome) return "running, and has been told to stop";
  if (review) return `${state}, review: ${VERDICTS[review.verdict]}`;
  return outcome && !finished ? `${state}, in review` : state;
}

function usageText({ input_tokens, output_tokens, cost_usd }: Usage): string {
  if (input_tokens === null && output_tokens === null) return "no usage reported";
  const cost = cost_usd === null ? "" : `, $${cost_usd.toFixed(4)}`;
  return `${input_tokens ?? "?"} tokens in, ${output_tokens ?? "?"} out${cost}`;
}

export function chainUsage(chain: readonly Job[]): Usage {
  return chain.map(({ usage }) => usage).reduce(addUsage);
}

export function jobLine(job: Job): string {
  return `${job.id}  ${stateOf(job)}  ${oneLine(job.spec.task, 60)}`;
}

/** A model's words are set off, so that none of them can pass for the ledger's. */
function quoted(heading: string, text: string): string[] {
  return text.trim() === "" ? [] : [heading, text.trim().replace(/^/gm, "> ")];
}

/** The same account for the model, the terminal and the command line. */
export function describeJob(job: Job, chain: readonly Job[] = [job], next?: string): string {
  const { id, spec, outcome, review, calls, refused } = job;
  const counts = `${counted(calls, "call")}${refused > 0 ? ` (${refused} refused)` : ""}`;
  const resume = typedAt(spec.origin.door, `/job resume ${id}`);
  const resumable = next ? `It was continued as job ${next}.` : `To continue it: ${resume}`;
  const waiting = `If the program that queued it has ended, ${resume} starts it.`;
  return [
    `Job ${id} is ${stateOf(job)}.${outcome?.reason ? ` ${outcome.reason}` : ""}`,
    `Task: ${oneLine(spec.task, 200)}`,
    ...(spec.external?.by ? [`Given to: ${spec.external.by}`] : []),
    ...(spec.principal ? [`Asked for by: ${spec.principal.bot}, as its job ${spec.principal.job}`] : []),
    ...(spec.branch ? [`Worktree: ${spec.cwd} (branch ${spec.branch})`] : []),
    ...(spec.external && !outcome
      ? []
      : [job.state === "queued" ? waiting : `Used: ${counts}, ${usageText(job.usage)}`]),
    ...(chain.length > 1 ? [`Over ${chain.length} attempts: ${usageText(chainUsage(chain))}`] : []),
    ...quoted(job.state === "done" ? "Report:" : "Last progress:", outcome?.text ?? job.progress),
    ...quoted("Review:", review?.text ?? ""),
    ...(outcome?.resume ? [resumable] : []),
  ].join("\n");
}

/** All of the call, never shortened: this is what a person approves. */
export function describeQuestion(id: string, asked: Question, who = `Job ${id}`): string {
  const { question, name, arguments: args, reason, remember } = asked;
  const shown = Object.entries(args).map(
    ([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return [
    `${who} asks to run ${name} (request ${question}). ${reason}`,
    ...shown.map((text) => text.replace(/^/gm, "> ")),
    ...(remember?.length ? [`An answer for the rest of the job allows: ${remember.join(", ")}`] : []),
  ].join("\n");
}

/** The form that programs read. */
export function jobData(job: Job, chain: readonly Job[] = [job]): JsonObject {
  const { id, parent, state, finished, spec, outcome, review, usage, question } = job;
  const data = {
    ...{
      id,
      session: parent,
      state,
      finished,
      kind: spec.external?.kind,
      task: spec.task,
      cwd: spec.cwd,
      branch: spec.branch,
    },
    ...{ text: outcome?.text ?? job.progress, reason: outcome?.reason, resumable: outcome?.resume !== undefined },
    ...{ continues: spec.continues, review, request: question?.question, usage, chain_usage: chainUsage(chain) },
  };
  return JSON.parse(JSON.stringify(data));
}
