import { type Answer, CambiumError, type CommandResult, isLocal, typedAt } from "@cambium/protocol";
import { parseFlags } from "../agents/flags.ts";
import { accountOf, answerJob } from "./control.ts";
import { describeQuestion, jobData, jobLine } from "./describe.ts";
import type { Asker, Desk } from "./desk.ts";
import type { Job } from "./job.ts";
import { chainOf } from "./ledger.ts";
import { cancel, delegate, resume } from "./requests.ts";

const USAGE =
  "Usage: /job [ID] | start [--review] TASK | cancel ID | resume ID | approve REQUEST [--job] | deny REQUEST [REASON]";

const START = { switches: ["review", "overnight"], valued: [], usage: "/job start [--review] [--overnight] TASK" };

export async function listJobs(desk: Desk, asker: Asker): Promise<CommandResult> {
  const jobs = await desk.list(asker);
  const data = await Promise.all(jobs.map(async (job) => jobData(job, await chainOf(asker.session.journal, job))));
  const none = typedAt(asker.origin.door, "This conversation has no jobs. Ask for one, or use /job start TASK.");
  return { text: jobs.map(jobLine).join("\n") || none, data: { jobs: data } };
}

export async function runJobCommand(desk: Desk, args: string, asker: Asker): Promise<CommandResult> {
  const [, verb = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
  const [, first = "", tail = ""] = /^(\S*)\s*(.*)$/s.exec(rest) ?? [];
  if (verb === "") {
    const waiting = (await desk.list(asker)).find(({ question }) => question);
    return waiting ? show(waiting, asker) : listJobs(desk, asker);
  }
  if (verb === "start") {
    const { flags, text: task } = parseFlags(rest, START);
    if (task) return delegate(desk, { task, review: flags.has("review"), overnight: flags.has("overnight") }, asker);
  }
  if (verb === "cancel" && first && !tail) return cancel(desk, first, asker);
  if (verb === "resume" && first && !tail) return resume(desk, first, asker);
  if (verb === "approve" && first && ["", "--job"].includes(tail))
    return answer(desk, { question: first, decision: tail ? "session" : "once" }, asker);
  if (verb === "deny" && first) return answer(desk, { question: first, decision: "deny", reason: tail }, asker);
  if (rest || ["start", "cancel", "resume", "approve", "deny"].includes(verb)) throw new CambiumError("failed", USAGE);
  return show(await desk.find(verb, asker), asker);
}

async function show(job: Job, { session, origin }: Asker): Promise<CommandResult> {
  const { question } = job;
  const account = await accountOf(session.journal, job);
  if (!question) return account;
  if (question.localOnly && !isLocal(origin))
    return { ...account, text: `${account.text}\nIts request holds a credential. Use "cambium jobs review".` };
  const approve = `/job approve ${question.question}`;
  return {
    ...account,
    text: describeQuestion(job.id, question),
    display: question.preview,
    choices: [
      { label: "Yes, once", line: approve },
      ...(question.remember?.length ? [{ label: "Yes, for the rest of this job", line: `${approve} --job` }] : []),
      { label: "No", line: `/job deny ${question.question}` },
    ],
  };
}

async function answer(desk: Desk, given: Answer, asker: Asker): Promise<CommandResult> {
  const { session, origin } = asker;
  const jobs = await desk.list(asker);
  const local = jobs.some(({ question }) => question?.question === given.question && question.localOnly);
  if (local && !isLocal(origin))
    throw new CambiumError("failed", 'This request holds a credential. Answer it with "cambium jobs review".');
  const job = await answerJob(session.journal, jobs, given, origin);
  return { text: `${given.decision === "deny" ? "Refused" : "Approved"} ${job.question?.name} for job ${job.id}.` };
}
