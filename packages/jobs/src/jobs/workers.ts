import type { ChildProcess } from "node:child_process";
import {
  CambiumError,
  type EntryBody,
  inTerminal,
  JOB_UPDATE,
  type JobUpdate,
  messageOf,
  oneLine,
  type SessionContext,
  type Usage,
} from "@cambium/protocol";
import { accountOf } from "./control.ts";
import { describeQuestion } from "./describe.ts";
import type { Job } from "./job.ts";
import { advanceJob, endUnstarted, report, settle } from "./ledger.ts";
import type { FromWorker, Standing, ToWorker } from "./link.ts";
import type { Budget, JobsOptions } from "./options.ts";

/** How long a worker that is told to stop has before it is killed. */
const STOP_MS = 8000;

/** The processes that this program has started for its jobs. */
export interface Workers {
  /** The ids of their jobs. */
  readonly jobs: readonly string[];
  /** Resolves once the worker holds the job's lock. `door` is where it is started now, not where it was first asked for. */
  start(job: Job, session: SessionContext, door: string): Promise<void>;
  /** Settles when the job's process has ended, if this program started one. */
  ended(id: string): Promise<void> | undefined;
  worksFor(session: string): boolean;
  attend(session: SessionContext): void;
  leave(session: SessionContext): void;
  idle(): Promise<Usage[]>;
  close(): Promise<void>;
}

export function createWorkers(options: JobsOptions): Workers {
  const { journal, rooms } = options;
  const live = new Map<string, { child: Promise<ChildProcess>; ended: Promise<void>; parent: string }>();
  const open = new Map<string, SessionContext>();
  const doors = new Map<string, string>();
  const used: Usage[] = [];

  /** A terminal has one user, so after `/clear` or `/switch` its jobs speak in the conversation that it shows. */
  function audienceOf({ id, parent }: Job): SessionContext | undefined {
    return open.get(parent) ?? (inTerminal(doors.get(id)) ? [...open.values()].at(-1) : undefined);
  }

  /** A fact for every door, and a notice for those that only show text. */
  async function announce(before: Job, job: Job): Promise<void> {
    const session = audienceOf(job);
    if (!session) return;
    const { id, state, question } = job;
    const tell = (level: "info" | "warning", text: string): void => session.emit({ type: "notice", level, text });
    if (state !== before.state || question?.question !== before.question?.question) {
      const update: JobUpdate = { id, state, question };
      await session.append([{ type: "fact", kind: JOB_UPDATE, data: JSON.parse(JSON.stringify(update)) }]);
    }
    if (rooms) return;
    if (question && question.question !== before.question?.question) {
      const how = `To answer: /job, or /job approve ${question.question}, or /job deny ${question.question}`;
      // The terminal asks in a dialog, and a credential is shown only on this machine.
      if (!inTerminal(doors.get(id)))
        tell(
          "warning",
          question.localOnly
            ? `Job ${id} waits for "cambium jobs review".`
            : `${describeQuestion(id, question)}\n${how}`,
        );
    } else if (job.outcome && !before.outcome && !job.finished) tell("info", `Job ${id} is done, and goes to review.`);
    else if (state === "running" && before.state === "queued") tell("info", `Job ${id} has started.`);
  }

  async function conclude(job: Job): Promise<void> {
    used.push(job.usage);
    const session = audienceOf(job);
    if (!session) return;
    const spend: EntryBody = { type: "spend", cause: `job ${job.id}`, usage: job.usage };
    if (job.finished && session.info.id === job.parent) await session.append([spend]);
    if (rooms) return;
    const well = job.state === "done" && (job.review?.verdict ?? "approve") === "approve";
    session.emit({ type: "notice", level: well ? "info" : "warning", text: (await accountOf(journal, job)).text });
  }

  /** Passes on what the job's session gains, until its process has ended and the ledger is true. */
  async function follow(first: Job, exit: Promise<string | undefined>): Promise<void> {
    let job = first;
    let said = "";
    let woken = Promise.withResolvers<void>();
    const unwatch = journal.watch(job.id, "entries", () => woken.resolve());
    const catchUp = async (): Promise<void> => {
      woken = Promise.withResolvers();
      for (const entry of await journal.after(job.id, job.cursor)) {
        const before = job;
        job = advanceJob(job, entry);
        await announce(before, job);
        await rooms?.observe(job, entry);
        if (rooms) continue;
        if (entry.type === "result" && entry.refusal?.hint) {
          const text = `Job ${job.id} was refused ${entry.name} by ${entry.refusal.by}. To allow it: ${entry.refusal.hint}`;
          audienceOf(job)?.emit({ type: "notice", level: "warning", text });
        }
        // Prose that calls follow is progress. The last is the report, which comes with the outcome.
        if (entry.type !== "call_start" || job.progress === said) continue;
        said = job.progress;
        audienceOf(job)?.emit({ type: "notice", level: "info", text: `Job ${job.id}: ${oneLine(said, 160)}` });
      }
    };
    let exited = false;
    void exit.then(() => {
      exited = true;
      woken.resolve();
    });
    try {
      await rooms?.observe(job);
      for (await catchUp(); !exited; await catchUp()) await woken.promise;
      await catchUp();
    } finally {
      unwatch();
    }
    const failure = await exit;
    if (job.state === "queued" && failure) await endUnstarted(journal, job.id, "failed", failure);
    // The worker may have died between its outcome and its report.
    if ((await settle(journal, job)).finished) await report(journal, job.id);
    await catchUp();
    await conclude(job);
  }

  /** Resolves at the worker's end, to its complaint if it gave up by itself. */
  function serve(
    child: ChildProcess,
    budget: Budget,
    standing: () => Standing,
    onReady: () => void,
  ): Promise<string | undefined> {
    let complaint = "";
    child.stderr?.on("data", (chunk: Buffer) => {
      complaint = (complaint + chunk).slice(-1000);
    });
    child.on("message", (message: FromWorker) => {
      if (message.type === "ready") onReady();
      else if (message.type === "charge") budget.charge(message.tokens, message.costUsd);
      else send(child, { type: "checked", standing: standing(), exhausted: budget.exhausted() });
    });
    return new Promise((resolve) => {
      child.on("error", (error) => resolve(`Its process could not start: ${messageOf(error)}`));
      child.on("close", (code) => resolve(code ? complaint.trim() || `Its process exited with ${code}.` : undefined));
    });
  }

  async function idle(): Promise<Usage[]> {
    used.length = 0;
    while (live.size > 0) await Promise.all([...live.values()].map(({ ended }) => ended));
    return [...used];
  }

  return {
    get jobs() {
      return [...live.keys()];
    },
    async start(job, session, door) {
      doors.set(job.id, door);
      open.set(session.info.id, session);
      const standing = (): Standing => options.standingOf(audienceOf(job) ?? session, door);
      const ready = Promise.withResolvers<boolean>();
      const child = options.launch(job.id, session, standing());
      const exit = child.then(
        (started) => serve(started, options.budgetOf(session, job.spec.origin), standing, () => ready.resolve(true)),
        (error: unknown) => messageOf(error),
      );
      const ended = follow(job, exit)
        .catch((error: unknown) => session.emit({ type: "notice", level: "warning", text: messageOf(error) }))
        .finally(() => {
          live.delete(job.id);
          doors.delete(job.id);
        });
      live.set(job.id, { child, ended, parent: job.parent });
      if (await Promise.race([ready.promise, ended])) return;
      throw new CambiumError("failed", `Job ${job.id} did not start. ${(await exit) ?? "Its process ended."}`);
    },
    ended: (id) => live.get(id)?.ended,
    worksFor: (session) => live.values().some(({ parent }) => parent === session),
    attend: (session) => void (session.info.kind === "main" && open.set(session.info.id, session)),
    leave: (session) => void open.delete(session.info.id),
    idle,
    async close() {
      const children = await Promise.all([...live.values()].map(({ child }) => child.catch(() => undefined)));
      // The latest first, so that a queued job has been told before the checkout comes free.
      for (const child of children.toReversed()) if (child) send(child, { type: "stop" });
      const late = setTimeout(() => {
        for (const child of children) child?.kill("SIGKILL");
      }, STOP_MS);
      await Promise.all([...live.values()].map(({ ended }) => ended));
      clearTimeout(late);
    },
  };
}

/** A send fails only when the worker is gone, which its exit reports. */
function send(child: ChildProcess, message: ToWorker): void {
  child.send(message, () => {});
}
