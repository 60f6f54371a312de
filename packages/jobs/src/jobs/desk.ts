import {
  CambiumError,
  type EntryBody,
  type Label,
  type ModelRef,
  modelKey,
  type Origin,
  outranks,
  type SessionContext,
  type SessionInfo,
  textOf,
} from "@cambium/protocol";
import { hasWorker, requireRight } from "./control.ts";
import type { Job, JobSpec } from "./job.ts";
import { continuationKey, ledgerFact, readJob, readJobs, requireJob, settle, unlessOwned } from "./ledger.ts";
import type { JobsOptions } from "./options.ts";
import { readResumePoint } from "./resume-point.ts";
import { createWorkers, type Workers } from "./workers.ts";

const DEFAULT_MAX_TURNS = 120;
const BACKGROUND_CHARS = 8000;
const LISTED = 30;

/** Who asks, and in which conversation. */
export interface Asker {
  session: SessionContext;
  origin: Origin;
  call?: Label;
  signal: AbortSignal;
}

export interface JobRequest {
  task: string;
  review?: boolean;
  attach_context?: boolean;
}

/** Where a program's conversations hand in jobs and ask after them. */
export interface Desk {
  workers: Workers;
  delegate(request: JobRequest, asker: Asker): Promise<Job>;
  /** The attempt that goes on, and whether this request is what started it. */
  resume(id: string, asker: Asker): Promise<{ job: Job; started: boolean }>;
  find(id: string, asker: Asker): Promise<Job>;
  list(asker: Asker): Promise<Job[]>;
}

export function openDesk(options: JobsOptions): Desk {
  const { journal, settings } = options;
  const workers = createWorkers(options);
  let queue: Promise<unknown> = Promise.resolve();

  /** Parallel calls would otherwise race for the checkout, and for the one continuation. */
  function inOrder<T>(work: () => Promise<T>): Promise<T> {
    const result = queue.then(work);
    queue = result.catch(() => undefined);
    return result;
  }

  /** A worker of this program's is known to live without asking for its lock. */
  const current = async (job: Job): Promise<Job> => (workers.ended(job.id) ? job : settle(journal, job));

  async function find(id: string, { session, origin }: Asker): Promise<Job> {
    const job = await requireJob(journal, id.trim());
    if (job.parent !== session.info.id && origin.role !== "admin")
      throw new CambiumError("not_found", `Job ${id} belongs to another conversation.`);
    return current(job);
  }

  function requireRoom({ session, origin }: Asker): void {
    if (options.standingOf(session, origin.door).dryRun)
      throw new CambiumError("failed", "Dry run: no job was started.");
    const spent = options.budget.exhausted();
    if (spent) throw new CambiumError("failed", `No job was started. ${spent}`);
    if (workers.jobs.length < settings.max_active) return;
    throw new CambiumError(
      "failed",
      `${settings.max_active} jobs are active (jobs.max_active). Wait for one, or cancel it.`,
    );
  }

  async function doerModel({ state }: SessionContext): Promise<ModelRef> {
    const { provider, model } = settings.doer;
    return provider || model ? options.select({ provider, model }, state.settings.model) : state.settings.model;
  }

  async function enter({ id }: SessionInfo, spec: JobSpec, { session }: Asker, personal: boolean): Promise<Job> {
    const { model, cwd, effort } = spec;
    const entries: EntryBody[] = [
      ledgerFact("job", spec),
      { type: "settings", change: { model, cwd, ...(effort && { effort }) } },
    ];
    const mark = session.state.facts.personal_data ?? (personal ? {} : undefined);
    if (mark) entries.push({ type: "fact", kind: "personal_data", data: mark });
    await unlessOwned(journal, id, async (owner) => {
      if (!(await readJob(journal, id))) await owner.append(entries, { sync: true });
    });
    return requireJob(journal, id);
  }

  async function delegate({ task, review = false, attach_context }: JobRequest, asker: Asker): Promise<Job> {
    requireRoom(asker);
    const { session, origin, call = null } = asker;
    const { doer } = settings;
    const own = session.state.settings;
    const model = await doerModel(session);
    const place = settings.worktree
      ? await (await import("./worktree.ts")).addWorktree(own.cwd, options.env)
      : { cwd: own.cwd };
    const info = await journal.create({ kind: "job", cwd: place.cwd, parent: { session: session.info.id, call } });
    const spec: JobSpec = {
      ...{ id: info.id, task, review, origin, project: own.cwd, ...place, model },
      background: attach_context ? backgroundOf(session) : undefined,
      effort: doer.effort ?? (model === own.model ? (own.effort ?? undefined) : undefined),
      tools: options.toolsOf(session),
      limits: {
        max_turns: doer.max_turns ?? options.maxTurns ?? DEFAULT_MAX_TURNS,
        max_cost: doer.max_cost,
        max_total_tokens: doer.max_total_tokens,
      },
      contextEdit: { ...options.editPolicyOf(session), ...doer.context_edit },
    };
    const job = await enter(info, spec, asker, false);
    await workers.start(job, session, origin.door);
    return job;
  }

  async function continuation(stopped: Job, asker: Asker): Promise<Job> {
    const { session, origin, call = null } = asker;
    const { id, spec } = stopped;
    const existing = await readJob(journal, continuationKey(id));
    if (existing) return current(existing);
    requireRoom(asker);
    const { entry } = await readResumePoint(journal, stopped);
    const [was, now] = [modelKey(spec.model), modelKey(await doerModel(session))];
    // Personal text keeps both to the local model, and there is no switching back from that.
    if (was !== now && !session.state.facts.personal_data)
      throw new CambiumError("failed", `Job ${id} ran on ${was}, and jobs now use ${now}. Switch back to resume it.`);
    const parent = { session: session.info.id, call };
    const info = await journal.create({ kind: "job", key: continuationKey(id), from: entry, cwd: spec.cwd, parent });
    const lesser = outranks(spec.origin.role, origin.role) ? origin : spec.origin;
    return enter(info, { ...spec, id: info.id, continues: id, origin: lesser }, asker, stopped.personal);
  }

  async function resume(id: string, asker: Asker): Promise<{ job: Job; started: boolean }> {
    const { session, origin } = asker;
    const stopped = await find(id, asker);
    requireRight(stopped, origin, "resume");
    if (stopped.state !== "incomplete" && stopped.state !== "queued")
      throw new CambiumError("failed", `Job ${id} is ${stopped.state}. Only an incomplete job can be resumed.`);
    const { project } = stopped.spec;
    if (project !== session.state.settings.cwd)
      throw new CambiumError("failed", `Job ${id} belongs to ${project}. Resume it from there.`);
    const job = stopped.state === "queued" ? stopped : await continuation(stopped, asker);
    if (job.state !== "queued" || workers.ended(job.id) || (await hasWorker(journal, job)))
      return { job, started: false };
    if (job.parent !== session.info.id)
      throw new CambiumError(
        "failed",
        `Job ${job.id} is queued in another conversation: cambium jobs resume ${job.id}`,
      );
    requireRoom(asker);
    await workers.start(job, session, origin.door);
    return { job, started: true };
  }

  return {
    workers,
    find,
    delegate: (request, asker) => inOrder(() => delegate(request, asker)),
    resume: (id, asker) => inOrder(() => resume(id, asker)),
    async list({ session, origin }) {
      const own = await readJobs(journal, { parent: session.info.id, limit: LISTED });
      // A terminal keeps sight of the jobs that it started before `/clear`.
      const left = origin.door === "terminal" ? workers.jobs.filter((id) => !own.some((job) => job.id === id)) : [];
      return Promise.all([...(await Promise.all(left.map((id) => requireJob(journal, id)))), ...own].map(current));
    },
  };
}

/** What people and the model last said to each other, without calls or results. */
function backgroundOf({ state }: SessionContext): string {
  const said = state.messages.flatMap((message) => {
    if (message.role === "user") return message.source === "human" ? [`User: ${textOf(message.content)}`] : [];
    const text = textOf(message.blocks).trim();
    return text === "" ? [] : [`Assistant: ${text}`];
  });
  return said.join("\n\n").slice(-BACKGROUND_CHARS).toWellFormed();
}
