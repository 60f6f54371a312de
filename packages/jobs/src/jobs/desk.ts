import {
  CambiumError,
  createSequence,
  type EntryBody,
  inTerminal,
  type Journal,
  type Label,
  modelKey,
  type Origin,
  outranks,
  type Sequence,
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
const NO_IMAGES = "(Its images are not included in this text, so you cannot see them.)";
const LISTED = 30;
const OVERNIGHT_SEC = 24 * 3600;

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
  /** Another conversation, whose directory and doer the job is to use. */
  room?: string;
  /** Its requests wait a day for their answers. */
  overnight?: boolean;
  /** What a plan settles for one of its nodes. No model can ask for this. */
  assigned?: Required<Pick<JobSpec, "agent" | "model">> & { maxTurns: number | undefined };
  /** What is settled for a request of a bot that may make one. `key` becomes that of the job's session. */
  received?: Pick<JobSpec, "principal" | "only"> & { key: string };
}

export interface Intake {
  delegate(request: JobRequest, asker: Asker): Promise<Job>;
  /** The attempt that goes on, and whether this request is what started it. It also starts a job that was left queued. */
  resume(id: string, asker: Asker): Promise<{ job: Job; started: boolean }>;
}

/** Where a program's conversations hand in jobs and ask after them. */
export interface Desk extends Intake {
  workers: Workers;
  find(id: string, asker: Asker): Promise<Job>;
  list(asker: Asker): Promise<Job[]>;
  /** Whether its reports were moved to a private conversation other than the asker's. */
  isWithheld(job: Job, asker: Asker): boolean;
}

/** The desks of one program share a journal, and so a queue. */
const queues = new WeakMap<Journal, Sequence>();

export function openDesk(options: JobsOptions, self: Intake): Desk {
  const { journal, settings, rooms } = options;
  const workers = createWorkers(options);
  const queue = queues.get(journal) ?? createSequence();
  queues.set(journal, queue);
  /** Parallel calls would otherwise race for the checkout, for the last free place, and for the one continuation. */
  const inOrder = queue.run;

  /** A worker of this program's is known to live without asking for its lock. */
  const current = async (job: Job): Promise<Job> => (workers.ended(job.id) ? job : settle(journal, job));

  async function find(id: string, { session, origin }: Asker): Promise<Job> {
    const job = await requireJob(journal, id.trim());
    if (job.parent !== session.info.id && origin.role !== "admin")
      throw new CambiumError("not_found", `Job ${id} belongs to another conversation.`);
    return current(job);
  }

  function requireRoom({ session, origin }: Asker, { principal }: Pick<JobSpec, "principal"> = {}): void {
    if (rooms && !principal && origin.role !== "admin")
      throw new CambiumError("failed", "Only an operator can start a job.");
    if (options.standingOf(session, origin.door).dryRun)
      throw new CambiumError("failed", "Dry run: no job was started.");
    const spent = options.budgetOf(session, origin).exhausted();
    if (spent) throw new CambiumError("failed", `No job was started. ${spent}`);
    // A project can lower the limit for its own jobs.
    const own = { active: workers.jobs.length, limit: settings.max_active };
    const full = [own, rooms?.load() ?? own].find(({ active, limit }) => active >= limit);
    if (full)
      throw new CambiumError("failed", `${full.limit} jobs are active (jobs.max_active). Wait for one, or cancel it.`);
  }

  async function doerOf(session: SessionContext): Promise<Pick<JobSpec, "model" | "effort">> {
    const { provider, model, effort } = settings.doer;
    const base = (await rooms?.doerOf(session)) ?? session.state.settings;
    if (provider || model) return { model: await options.select({ provider, model }, base.model), effort };
    return { model: base.model, effort: effort ?? base.effort ?? undefined };
  }

  /** The conversation whose directory and doer a job uses. */
  async function homeOf(room: string | undefined, { session, origin }: Asker): Promise<SessionContext> {
    if (!room || !rooms) return session;
    const home = await rooms.find(room);
    const { planning, dryRun } = options.standingOf(home, origin.door);
    if (home.info.id === session.info.id || !(planning || dryRun)) return home;
    throw new CambiumError("failed", `No job was started: that room is in ${planning ? "plan mode" : "a dry run"}.`);
  }

  /** Who takes a job whose room has another configuration than this desk's. */
  async function elsewhere(room: string | undefined, { session }: Asker): Promise<Intake | undefined> {
    const intake = rooms?.intakeOf(room ? await rooms.find(room) : session);
    return intake === self ? undefined : intake;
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

  async function delegate(request: JobRequest, asker: Asker): Promise<Job> {
    const { task, review = false, attach_context, room, overnight, assigned, received } = request;
    requireRoom(asker, received);
    const { session, origin, call = null } = asker;
    const { doer } = settings;
    const home = await homeOf(room, asker);
    const own = home.state.settings;
    const { model, effort } = assigned ? { ...assigned, effort: doer.effort } : await doerOf(home);
    // The nodes of a plan build on one another's changes, so they share one directory.
    const place =
      settings.worktree && !assigned
        ? await (await import("./worktree.ts")).addWorktree(own.cwd, options.env)
        : { cwd: own.cwd };
    const parent = { session: session.info.id, call };
    const info = await journal.create({ kind: "job", key: received?.key, cwd: place.cwd, parent });
    const spec: JobSpec = {
      ...{ id: info.id, task, review, origin, project: own.cwd, ...place, model, effort },
      background: attach_context ? backgroundOf(session) : undefined,
      askedIn: session.info.key ?? undefined,
      room: home.info.id === session.info.id ? undefined : (home.info.key ?? undefined),
      approvalTimeoutSec: overnight ? OVERNIGHT_SEC : settings.approval_timeout_sec,
      agent: assigned?.agent,
      principal: received?.principal,
      only: received?.only,
      tools: options.toolsOf(home),
      limits: {
        max_turns: assigned?.maxTurns ?? doer.max_turns ?? options.maxTurns ?? DEFAULT_MAX_TURNS,
        max_cost: doer.max_cost,
        max_total_tokens: doer.max_total_tokens,
      },
      contextEdit: { ...options.editPolicyOf(home), ...doer.context_edit },
    };
    const job = await enter(info, spec, asker, false);
    await workers.start(job, session, origin.door);
    return job;
  }

  async function continuation(stopped: Job, asker: Asker, home: SessionContext): Promise<Job> {
    const { session, origin, call = null } = asker;
    const { id, spec } = stopped;
    const existing = await readJob(journal, continuationKey(id));
    if (existing) return current(existing);
    requireRoom(asker);
    const { entry } = await readResumePoint(journal, stopped);
    const [was, now] = [modelKey(spec.model), modelKey((await doerOf(home)).model)];
    // Personal text keeps both to the local model, and there is no switching back from that.
    if (was !== now && !session.state.facts.personal_data)
      throw new CambiumError("failed", `Job ${id} ran on ${was}, and jobs now use ${now}. Switch back to resume it.`);
    const parent = { session: session.info.id, call };
    const info = await journal.create({ kind: "job", key: continuationKey(id), from: entry, cwd: spec.cwd, parent });
    const lesser = outranks(spec.origin.role, origin.role) ? origin : spec.origin;
    const askedIn = session.info.key ?? undefined;
    const room = home.info.id === session.info.id ? spec.room : (home.info.key ?? undefined);
    return enter(info, { ...spec, id: info.id, continues: id, origin: lesser, askedIn, room }, asker, stopped.personal);
  }

  async function resume(id: string, asker: Asker): Promise<{ job: Job; started: boolean }> {
    const { session, origin } = asker;
    const stopped = await find(id, asker);
    requireRight(stopped, origin, "resume");
    if (stopped.spec.external)
      throw new CambiumError("failed", `Job ${id} has no worker here, so it cannot be resumed. Ask for a new one.`);
    if (stopped.state !== "incomplete" && stopped.state !== "queued")
      throw new CambiumError("failed", `Job ${id} is ${stopped.state}. Only an incomplete job can be resumed.`);
    const { project, askedIn, room = rooms?.sidebarOf(stopped.id) && askedIn } = stopped.spec;
    const home = await homeOf(belongs(stopped, session) ? room : undefined, asker);
    if (project !== home.state.settings.cwd)
      throw new CambiumError("failed", `Job ${id} belongs to ${project}. Resume it from there.`);
    const job = stopped.state === "queued" ? stopped : await continuation(stopped, asker, home);
    if (job.state !== "queued" || workers.ended(job.id) || (await hasWorker(journal, job)))
      return { job, started: false };
    if (job.parent !== session.info.id && !belongs(job, session))
      throw new CambiumError(
        "failed",
        `Job ${job.id} is queued in another conversation: cambium jobs resume ${job.id}`,
      );
    requireRoom(asker, job.spec);
    await workers.start(job, session, origin.door);
    return { job, started: true };
  }

  /** A room keeps its jobs through `/clear`, along with those that other rooms have given or moved to it. */
  function belongs({ id, spec }: Job, { info }: SessionContext): boolean {
    return (
      rooms !== undefined && info.key !== null && [spec.askedIn, spec.room, rooms.sidebarOf(id)].includes(info.key)
    );
  }

  return {
    workers,
    find,
    isWithheld({ id, spec }, { session: { info } }) {
      const sidebar = rooms?.sidebarOf(id);
      // A room that is consulted is shown the answer wherever the asker has gone.
      return sidebar !== undefined && sidebar !== info.key && !(spec.external && spec.room === info.key);
    },
    delegate: async (request, asker) =>
      (await elsewhere(request.room, asker))?.delegate(request, asker) ?? inOrder(() => delegate(request, asker)),
    async resume(id, asker) {
      const job = rooms && (await readJob(journal, id.trim()));
      const room = job && !job.spec.external && belongs(job, asker.session) ? job.spec.room : undefined;
      return (await elsewhere(room, asker))?.resume(id, asker) ?? inOrder(() => resume(id, asker));
    },
    async list({ session, origin }) {
      const own = await readJobs(journal, { parent: session.info.id, limit: LISTED });
      const latest = rooms ? await journal.list({ kind: "job", limit: LISTED }) : [];
      const ids = new Set([...latest.map(({ id }) => id).reverse(), ...workers.jobs, ...(rooms?.external() ?? [])]);
      for (const { id } of own) ids.delete(id);
      const others = (await Promise.all([...ids].map((id) => readJob(journal, id)))).filter((job) => job !== undefined);
      // A terminal keeps sight of the jobs that it started before `/clear`.
      const left = others.filter((job) => inTerminal(origin.door) || belongs(job, session));
      return Promise.all([...left, ...own].map(current));
    },
  };
}

/** What people and the model last said to each other, without calls or results. */
function backgroundOf({ state }: SessionContext): string {
  const said = state.messages.flatMap((message) => {
    if (message.role === "user") {
      const absent = message.content.some(({ type }) => type === "image") ? `\n${NO_IMAGES}` : "";
      return message.source === "human" ? [`User: ${textOf(message.content)}${absent}`] : [];
    }
    const text = textOf(message.blocks).trim();
    return text === "" ? [] : [`Assistant: ${text}`];
  });
  return said.join("\n\n").slice(-BACKGROUND_CHARS).toWellFormed();
}
