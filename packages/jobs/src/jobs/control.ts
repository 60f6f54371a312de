import { type Answer, CambiumError, type Journal, type JsonObject, type Origin, randomId } from "@cambium/protocol";
import { amend } from "./amend.ts";
import { describeJob, jobData } from "./describe.ts";
import type { Job } from "./job.ts";
import {
  chainOf,
  continuationKey,
  endUnstarted,
  ledgerFact,
  outcomeFact,
  readJob,
  requireJob,
  settle,
  unlessOwned,
} from "./ledger.ts";

/** The command by which a worker is told to stop. Unlike a cancel, it also reaches one that is between turns. */
export const HALT = "halt";

/** A watch cannot report a death, so a waiter also looks at the lock this often. */
const LOCK_CHECK_MS = 2000;

/** Seeing a job grants no right to it. */
export function requireRight({ id, spec }: Job, { role, door, sender }: Origin, action: string): void {
  if (role === "admin" || (door === spec.origin.door && sender === spec.origin.sender)) return;
  throw new CambiumError("failed", `Only whoever asked for job ${id}, or an operator, can ${action} it.`);
}

/** A job in full, with the usage of its chain and its continuation. */
export async function accountOf(journal: Journal, job: Job): Promise<{ text: string; data: JsonObject }> {
  const [chain, next] = await Promise.all([chainOf(journal, job), readJob(journal, continuationKey(job.id))]);
  return { text: describeJob(job, chain, next?.id), data: { ...jobData(job, chain), continued_by: next?.id ?? null } };
}

/** Resolves once the job has ended, or an external one that runs has been marked. The first outcome stands. */
export async function cancelJob(journal: Journal, job: Job, origin: Origin, signal?: AbortSignal): Promise<Job> {
  requireRight(job, origin, "cancel");
  if (job.finished) return job;
  if (job.spec.external) {
    const reason = `Cancelled by ${origin.sender}.`;
    return amend(journal, job.id, (now) =>
      now.state === "queued"
        ? outcomeFact(now, { state: "cancelled", text: "", reason, usage: now.usage })
        : ledgerFact("job_mark", "cancelling"),
    );
  }
  await journal.submit(job.id, { type: "command", key: randomId(), origin, line: `/${HALT}` });
  for (let last = job; ; ) {
    last = await nextLook(journal, last, signal);
    if (last.state === "queued") {
      await endUnstarted(journal, job.id, "cancelled", `Cancelled by ${origin.sender}.`);
      last = await requireJob(journal, job.id);
    }
    if (last.finished) return last;
    await change(journal, last, signal);
  }
}

/** Resolves once the job has ended, or is queued with no worker to run it. Any process can wait. */
export async function awaitJob(journal: Journal, job: Job, signal?: AbortSignal): Promise<Job> {
  for (let last = job, checkedAt = 0; ; await change(journal, last, signal)) {
    // Asking for a lock that is held takes a fifth of a second, which is too much for every entry.
    const due = Date.now() - checkedAt >= LOCK_CHECK_MS;
    if (due) checkedAt = Date.now();
    last = due ? await nextLook(journal, last, signal) : await requireJob(journal, job.id);
    const waits = due && last.state === "queued" && !last.spec.external;
    if (last.finished || (waits && !(await hasWorker(journal, last)))) return last;
  }
}

export async function hasWorker(journal: Journal, { id }: Job): Promise<boolean> {
  return !(await unlessOwned(journal, id, async () => true));
}

async function nextLook(journal: Journal, { id }: Job, signal: AbortSignal | undefined): Promise<Job> {
  signal?.throwIfAborted();
  return settle(journal, await requireJob(journal, id));
}

async function change(journal: Journal, { id, cursor }: Job, signal: AbortSignal | undefined): Promise<void> {
  const woken = Promise.withResolvers<void>();
  const wake = (): void => woken.resolve();
  const unwatch = journal.watch(id, "entries", wake);
  signal?.addEventListener("abort", wake);
  try {
    if (!signal?.aborted && (await journal.after(id, cursor, 1)).length === 0) await woken.promise;
    signal?.throwIfAborted();
  } finally {
    unwatch();
    signal?.removeEventListener("abort", wake);
  }
}

/** Answers one request, named by its own id, so that a yes can never land on a call that nobody has seen. */
export async function answerJob(journal: Journal, jobs: readonly Job[], answer: Answer, origin: Origin): Promise<Job> {
  if (origin.role !== "admin") throw new CambiumError("failed", "Only an operator can answer a job's request.");
  const job = jobs.find(({ question }) => question?.question === answer.question);
  if (!job)
    throw new CambiumError(
      "not_found",
      `No job waits with the request "${answer.question}". Give the request's id, not the job's. It may also have been answered, or have timed out.`,
    );
  await journal.submit(job.id, { type: "answer", key: randomId(), origin, ...answer });
  return job;
}
