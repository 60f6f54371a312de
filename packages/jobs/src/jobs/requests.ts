import type { SessionContext, ToolOutput } from "@cambium/protocol";
import { accountOf, awaitJob, cancelJob } from "./control.ts";
import { jobLine } from "./describe.ts";
import type { Asker, Desk, JobRequest } from "./desk.ts";
import type { Job } from "./job.ts";
import { reportKey, requireJob } from "./ledger.ts";

export async function delegate(desk: Desk, request: JobRequest, asker: Asker): Promise<ToolOutput> {
  const { id, spec } = await desk.delegate(request, asker);
  const where = spec.branch ? `works in the worktree ${spec.cwd}` : "runs once no other job has the checkout";
  return { text: `Job ${id} is queued, and ${where}.` };
}

export async function resume(desk: Desk, id: string, asker: Asker): Promise<ToolOutput> {
  const { job, started } = await desk.resume(id, asker);
  if (job.id === id) return { text: `Job ${id} is ${started ? "queued again" : "already waiting for the checkout"}.` };
  return { text: `Job ${id} ${started ? "continues" : "was already continued"} as job ${job.id}.` };
}

export async function cancel(desk: Desk, id: string, asker: Asker): Promise<ToolOutput> {
  const { session, origin, signal } = asker;
  const found = await desk.find(id, asker);
  const job = await cancelJob(session.journal, found, origin, signal);
  if (!job.finished) return { text: `Job ${job.id} has been told to stop. Its report will say how it ended.` };
  if (job.state === "cancelled") return { text: `Job ${job.id} is cancelled. What it had changed stays.` };
  const reviewing = found.outcome && !found.finished;
  return { text: `Job ${job.id} was already ${job.state}.${reviewing ? " Its review was stopped." : ""}` };
}

export async function status(
  desk: Desk,
  { id, wait }: { id?: string; wait?: boolean },
  asker: Asker,
): Promise<ToolOutput> {
  const { session, signal } = asker;
  const { journal } = session;
  const look = async (): Promise<Job[]> => (id ? [await desk.find(id, asker)] : desk.list(asker));
  const awaited = wait ? (await look()).filter(({ finished }) => !finished) : [];
  for (const job of awaited) await endOf(desk, job, session, signal);
  const jobs = await look();
  if (jobs.length === 0) return { text: "This conversation has no jobs." };
  await markPersonal(session, jobs);
  const texts: string[] = [];
  for (const job of jobs) {
    const whole = id !== undefined || awaited.some((one) => one.id === job.id);
    // A turn that was waiting for the job when it was moved would otherwise post its result.
    if (desk.isWithheld(job, asker)) {
      texts.push(`${jobLine(job)}\nIt reports to an operator in private.`);
      continue;
    }
    texts.push(whole ? (await accountOf(journal, job)).text : jobLine(job));
    // The note would say the same again.
    if (whole && job.finished) await journal.withdraw(session.info.id, reportKey(job.id));
  }
  return { text: texts.join("\n") };
}

async function endOf(desk: Desk, job: Job, { journal }: SessionContext, signal: AbortSignal): Promise<void> {
  const ended = desk.workers.ended(job.id);
  if (!ended) return void (await awaitJob(journal, await requireJob(journal, job.id), signal));
  const aborted = Promise.withResolvers<void>();
  const abort = (): void => aborted.resolve();
  signal.addEventListener("abort", abort);
  if (!signal.aborted) await Promise.race([ended, aborted.promise]);
  signal.removeEventListener("abort", abort);
}

/** A job's text is about to enter the conversation, which must then keep to the local model too. */
async function markPersonal(session: SessionContext, jobs: readonly Job[]): Promise<void> {
  const job = jobs.find(({ personal }) => personal);
  if (job && !session.state.facts.personal_data)
    await session.append([{ type: "fact", kind: "personal_data", data: { path: `job ${job.id}` } }], { sync: true });
}
