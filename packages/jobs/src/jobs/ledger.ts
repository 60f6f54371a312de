import {
  addUsage,
  CambiumError,
  type Entry,
  type EntryBody,
  hasCode,
  JOB_REPORT,
  type Journal,
  type Json,
  type Origin,
  type Ownership,
  textOf,
  UNKNOWN_USAGE,
} from "@cambium/protocol";
import { describeJob } from "./describe.ts";
import type { Job, JobSpec, LedgerFacts, Mark, Outcome, Review } from "./job.ts";

export const RUNTIME: Origin = { door: "runtime", sender: "cambium", role: "agent" };

const NOTHING_YET = {
  state: "queued",
  finished: false,
  usage: UNKNOWN_USAGE,
  calls: 0,
  refused: 0,
  progress: "",
  marks: {},
  personal: false,
} as const;

export function ledgerFact<Kind extends keyof LedgerFacts>(kind: Kind, data: LedgerFacts[Kind]): EntryBody {
  return { type: "fact", kind, data: JSON.parse(JSON.stringify(data)) as Json };
}

export function outcomeFact({ calls, refused }: Job, outcome: Outcome): EntryBody {
  return ledgerFact("job_outcome", { ...outcome, calls, refused });
}

/** The key of an attempt's continuation. A key names one session, so there can be no second. */
export function continuationKey(id: string): string {
  return `job:${id}:next`;
}

/** The key of the note that tells a conversation of a job's end, so that it is told once. */
export function reportKey(id: string): string {
  return `job:${id}:report`;
}

/** What the journal says of a job. It does not ask whether the worker still lives; `findJob` does. */
export async function readJob(journal: Journal, id: string): Promise<Job | undefined> {
  const info = await journal.find(id);
  if (info?.kind !== "job" || !info.parent) return undefined;
  const { head, parent, createdAt } = info;
  async function read(entries: AsyncIterable<Entry> | Entry[]): Promise<Job | undefined> {
    let job: Job | undefined;
    for await (const entry of entries) {
      const spec = entry.type === "fact" && entry.kind === "job" ? (entry.data as unknown as JobSpec) : undefined;
      if (job) job = advanceJob(job, entry);
      // A continuation shares the history of the attempts before it, with their facts.
      else if (spec && spec.id === info?.id)
        job = { ...NOTHING_YET, id: spec.id, parent: parent.session, createdAt, spec, cursor: entry.cursor };
    }
    return job;
  }
  const byFacts = head ? await read(journal.branch(head, ["fact"])) : undefined;
  // These include what a rewind has left behind, so nobody can take an outcome back.
  return byFacts?.finished ? byFacts : read(await journal.after(info.id, 0));
}

export function advanceJob(job: Job, entry: Entry): Job {
  return { ...job, cursor: entry.cursor, ...changesOf(job, entry) };
}

function changesOf(job: Job, entry: Entry): Partial<Job> {
  if (entry.type === "fact" && entry.kind === "personal_data") return { personal: true };
  if (entry.type === "fact" && entry.kind === "job_mark") {
    const marks = { ...job.marks, [entry.data as Mark]: entry.at };
    return { marks, state: job.state === "queued" && marks.dispatched ? "running" : job.state };
  }
  if (job.outcome) {
    if (job.finished || entry.type !== "fact" || entry.kind !== "job_review") return {};
    const review = entry.data as unknown as Review;
    return { review, finished: true, usage: addUsage(job.usage, review.usage) };
  }
  switch (entry.type) {
    case "reply":
      return { usage: addUsage(job.usage, entry.usage), progress: textOf(entry.blocks).trim() || job.progress };
    case "spend":
      return { usage: addUsage(job.usage, entry.usage) };
    case "question": {
      const { type: _type, id: _id, parent: _parent, cursor: _cursor, at: _at, ...question } = entry;
      return { question };
    }
    case "answer":
      return { question: undefined };
    case "result":
      return {
        calls: job.calls + 1,
        refused: job.refused + (entry.outcome === "refused" ? 1 : 0),
        ...(job.question?.call === entry.call && { question: undefined }),
      };
    case "fact": {
      if (entry.kind === "job_start") return { state: "running" };
      if (entry.kind !== "job_outcome") return {};
      const { calls, refused, reviewDue, ...outcome } = entry.data as unknown as LedgerFacts["job_outcome"];
      const finished = !((reviewDue ?? job.spec.review) && outcome.state === "done");
      return { outcome, state: outcome.state, finished, calls, refused, usage: outcome.usage, question: undefined };
    }
    default:
      return {};
  }
}

/** Runs `work` as the job's owner. Resolves to `undefined`, having done nothing, while a worker holds its lock. */
export async function unlessOwned<T>(
  journal: Journal,
  id: string,
  work: (owner: Ownership) => Promise<T>,
): Promise<T | undefined> {
  const owner = await journal.own(id).catch((error: unknown) => {
    if (!hasCode(error, "session_busy")) throw error;
  });
  if (!owner) return undefined;
  try {
    return await work(owner);
  } finally {
    await owner.release();
  }
}

/**
 * Records the truth about a job whose worker is gone. A live one is left as it is, a queued one stays queued, and an
 * external one is for its kind to settle.
 */
export async function settle(journal: Journal, job: Job): Promise<Job> {
  if (job.finished || job.state === "queued" || job.spec.external) return job;
  const settled = await unlessOwned(journal, job.id, async (owner) => {
    const last = await requireJob(journal, job.id);
    if (last.finished) return last;
    const reason = "Its process ended before it recorded an outcome. It was not run again: check what it changed.";
    const fact = last.outcome
      ? ledgerFact("job_review", { verdict: "none", text: "The reviewer's process ended.", usage: UNKNOWN_USAGE })
      : outcomeFact(last, { state: "indeterminate", text: last.progress, reason, usage: last.usage });
    await owner.append([fact], { sync: true });
    return report(journal, job.id);
  });
  return settled ?? job;
}

/** Gives an outcome to a job that never started, unless a worker has it. */
export async function endUnstarted(
  journal: Journal,
  id: string,
  state: "cancelled" | "failed",
  reason: string,
): Promise<void> {
  await unlessOwned(journal, id, async (owner) => {
    const job = await requireJob(journal, id);
    if (job.state !== "queued") return;
    await owner.append([outcomeFact(job, { state, text: "", reason, usage: job.usage })], { sync: true });
    await report(journal, id);
  });
}

/** Tells the conversation's model how a job ended. It waits in the inbox if the conversation is not open. */
export async function report(journal: Journal, id: string): Promise<Job> {
  const job = await requireJob(journal, id);
  // Only the conversation's owner can mark it as holding personal text, which `job_status` does first.
  const text = job.personal ? `Job ${id} is ${job.state}. Read its report with job_status.` : describeJob(job);
  if (await journal.find(job.parent))
    await journal.submit(job.parent, {
      type: "note",
      key: reportKey(id),
      origin: RUNTIME,
      text,
      topic: JOB_REPORT + id,
    });
  return job;
}

/** Takes the report's key, so that the conversation reads this and never how the job ended. */
export async function forestallReport(journal: Journal, id: string, text: string): Promise<void> {
  const { parent } = await requireJob(journal, id);
  if (await journal.find(parent))
    await journal.submit(parent, { type: "note", key: reportKey(id), origin: RUNTIME, text });
}

export async function requireJob(journal: Journal, id: string): Promise<Job> {
  const job = await readJob(journal, id);
  if (!job) throw new CambiumError("not_found", `There is no job "${id}". /jobs or "cambium jobs" lists them.`);
  return job;
}

/** The attempts before this one, oldest first, and then itself. */
export async function chainOf(journal: Journal, job: Job): Promise<Job[]> {
  const earlier = job.spec.continues ? await readJob(journal, job.spec.continues) : undefined;
  return [...(earlier ? await chainOf(journal, earlier) : []), job];
}

/** The latest jobs, oldest first, as the journal has them. */
export async function readJobs(journal: Journal, filter: { parent?: string; limit?: number }): Promise<Job[]> {
  const sessions = await journal.list({ ...filter, kind: "job" });
  const jobs = await Promise.all(sessions.map(({ id }) => readJob(journal, id)));
  return jobs.filter((job) => job !== undefined).sort((a, b) => a.createdAt - b.createdAt);
}
