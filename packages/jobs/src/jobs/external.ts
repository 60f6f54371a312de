import { type Entry, type EntryBody, type Journal, messageOf } from "@cambium/protocol";
import { amend } from "./amend.ts";
import type { Asker } from "./desk.ts";
import type { External, Job, JobSpec, LedgerFacts, Mark, Review } from "./job.ts";
import { advanceJob, ledgerFact, report, requireJob, unlessOwned } from "./ledger.ts";

export interface ExternalRequest extends External, Pick<JobSpec, "task" | "room"> {
  review?: boolean;
  /** It draws on a conversation that has read personal files. */
  personal?: boolean;
}

/**
 * Does what a job needs next, going by its marks: dispatch it if it is queued, stop it if it has `cancelling`. It is
 * called when the job is opened or taken up, and after each change up to its end. It starts work without awaiting it.
 * `again` has it called once more after that long, unless a change comes first.
 */
export type Tend = (job: Job, restarted: boolean, again: (ms: number) => void) => Promise<void>;

export type ExternalOutcome = Omit<LedgerFacts["job_outcome"], "calls" | "refused" | "resume"> &
  Partial<Pick<Job, "calls" | "refused">>;

/** Jobs that no worker runs. They take no checkout and cannot be resumed; their kind writes what becomes of them. */
export interface ExternalJobs {
  /** Those that this program tends, which are unfinished. */
  readonly active: readonly Job[];
  handle(kind: External["kind"], tend: Tend): void;
  open(request: ExternalRequest, asker: Pick<Asker, "session" | "origin" | "call">): Promise<Job>;
  /** Goes on with a job of an earlier run. */
  takeUp(id: string): Promise<void>;
  /** These three resolve to the job as it then stands. The first outcome stands, and so does the first review. */
  mark(id: string, mark: Mark): Promise<Job>;
  end(id: string, outcome: ExternalOutcome): Promise<Job>;
  review(id: string, review: Review): Promise<Job>;
  /** Stops tending, and leaves every job as it is. */
  close(): Promise<void>;
}

export interface ExternalOptions {
  journal: Journal;
  /** Sees a job before its kind does, and after each of its entries. */
  observe(job: Job, entry?: Entry): Promise<void>;
  /** A job that could not be tended is tried again when the journal next wakes its watchers. */
  warn(id: string, problem: string): void;
}

export function createExternalJobs({ journal, observe, warn }: ExternalOptions): ExternalJobs {
  const kinds = new Map<string | undefined, Tend>();
  const live = new Map<string, { job: Job; wake(): void; ended?: Promise<void> }>();
  let closed = false;

  async function follow(first: Job, restarted: boolean): Promise<void> {
    const { id, spec } = first;
    let woken = Promise.withResolvers<void>();
    const own: NonNullable<ReturnType<typeof live.get>> = { job: first, wake: () => woken.resolve() };
    live.set(id, own);
    await observe(first);
    let tended: Job | undefined;
    // The watch wakes now and then regardless. Unlike a timer, that goes by the clock also after a machine has slept.
    let dueAt = 0;

    async function step(): Promise<void> {
      for (const entry of await journal.after(id, own.job.cursor)) {
        own.job = advanceJob(own.job, entry);
        await observe(own.job, entry);
      }
      const { job } = own;
      if (job === tended && Date.now() < dueAt) return;
      // Whoever wrote its end may have died before reporting it.
      if (job.finished) await report(journal, id);
      let next = Number.POSITIVE_INFINITY;
      await kinds.get(spec.external?.kind)?.(job, restarted && !tended, (ms) => {
        next = Date.now() + ms;
      });
      [tended, dueAt] = [job, next];
    }

    own.ended = (async () => {
      const unwatch = journal.watch(id, "entries", own.wake);
      while (!closed) {
        woken = Promise.withResolvers();
        await step().catch((error: unknown) => warn(id, messageOf(error)));
        if (tended?.finished) break;
        if (!closed) await woken.promise;
      }
      unwatch();
      live.delete(id);
    })();
  }

  return {
    get active() {
      return [...live.values()].map(({ job }) => job).filter(({ finished }) => !finished);
    },
    handle: (kind, tend) => void kinds.set(kind, tend),
    async open({ task, review = false, room, personal, ...external }, { session, origin, call = null }) {
      const { cwd, model } = session.state.settings;
      const { id } = await journal.create({ kind: "job", cwd, parent: { session: session.info.id, call } });
      const spec: JobSpec = {
        ...{ id, task, review, origin, room, askedIn: session.info.key ?? undefined, external },
        ...{ project: cwd, cwd, model, tools: [], limits: { max_turns: 0 }, contextEdit: {} },
      };
      const entries: EntryBody[] = [ledgerFact("job", spec), { type: "settings", change: { model, cwd } }];
      if (personal) entries.push({ type: "fact", kind: "personal_data", data: {} });
      await unlessOwned(journal, id, (owner) => owner.append(entries, { sync: true }));
      const job = await requireJob(journal, id);
      await follow(job, false);
      return job;
    },
    async takeUp(id) {
      const job = await requireJob(journal, id);
      if (!live.has(id) && !job.finished) await follow(job, true);
    },
    mark: (id, mark) => amend(journal, id, () => ledgerFact("job_mark", mark)),
    end: (id, outcome) =>
      amend(journal, id, (job) =>
        job.outcome ? undefined : ledgerFact("job_outcome", { calls: 0, refused: 0, ...outcome }),
      ),
    review: (id, review) => amend(journal, id, (job) => job.outcome && ledgerFact("job_review", review)),
    async close() {
      closed = true;
      for (const { wake } of live.values()) wake();
      await Promise.all([...live.values()].map(({ ended }) => ended));
    },
  };
}
