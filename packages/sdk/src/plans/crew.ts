import { basename, dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type ModelChoice, readAgent, resolveModel } from "@cambium/agentfs";
import type { Plan, Result, Workforce } from "@cambium/agentfs/plans";
import { jobsDir, registerHistory, rewriteHistory } from "@cambium/agentfs/runtime";
import { awaitJob, type Job, lockFileOf, readJob } from "@cambium/jobs/ledger";
import { fileLocks } from "@cambium/journal";
import type { Mask } from "@cambium/policy/masking";
import { CambiumError, type Origin } from "@cambium/protocol";
import { requireBubblewrap } from "../agent/host.ts";
import { storedFrames } from "../agent/inspect.ts";
import { createHost, type Host } from "../host.ts";
import { maskOf } from "../masking.ts";
import type { Surroundings } from "../surroundings.ts";
import { access } from "../wiring/access.ts";
import { jobsOf } from "../wiring/jobs.ts";

/** Nobody can be asked, as with --prompt, whose default mode this door has. */
const ORIGIN: Origin = { door: "pipe", sender: "user", role: "admin" };
const RETRY_MS = 100;

export interface CrewOptions {
  /** The agents that have work to do. Their models are checked before any job starts. */
  agents: readonly string[];
  /** Cancels the jobs. */
  signal: AbortSignal;
  onNotice(text: string): void;
}

/**
 * Jobs that carry out a plan in the current directory, each as its node's agent. The plan is the checkout's one writer:
 * it holds the lock, and its own deps say which of its jobs may overlap.
 */
export async function openCrew(
  surroundings: Surroundings,
  { tree, parent }: Plan,
  { agents, signal, onNotice }: CrewOptions,
): Promise<Workforce & AsyncDisposable> {
  await requireBubblewrap(surroundings);
  const choiceOf = (agent: string): ModelChoice => resolveModel(tree, readAgent(tree, agent).model);
  // The session that the jobs belong to asks no model, but must name one, and only the agents may have any.
  const model = await access(surroundings)
    .select()
    .then(
      () => ({}),
      () => choiceOf(agents[0] ?? parent.name),
    );
  const host = await createHost(surroundings, { model, holdsCheckout: true });
  await using opening = new AsyncDisposableStack();
  const lock = opening.use(new DisposableStack());
  opening.defer(host.close);
  const { journal, cwd } = host;
  const mask = maskOf(host);
  const jobs = jobsOf(host);
  if (!jobs) throw new CambiumError("config", "A plan needs a data folder for its jobs. Set CAMBIUM_HOME.");
  for (const agent of agents) await host.provider.describe(await host.access.select({ flags: choiceOf(agent) }));
  lock.defer(await holdCheckout(host, signal, onNotice));

  // Its kind keeps it from being the conversation that --resume finds.
  const session = await host.open({ key: (await journal.create({ kind: "plan", cwd })).id, unchecked: true });
  void (async () => {
    for await (const item of session.follow(session.cursor, signal))
      if (item.type === "notice" && / was refused /.test(item.text)) onNotice(mask.text(item.text));
  })().catch(() => {});
  signal.addEventListener("abort", () => void jobs.close());
  const open = opening.move();

  /** Makes a job part of its agent's history. */
  async function project({ id, spec: { agent } }: Job): Promise<void> {
    const info = await journal.find(id);
    if (!agent || !info) return;
    const directory = join(jobsDir(tree, agent.name, agent.session), id);
    registerHistory(host.dirs?.data ?? "", id, directory);
    rewriteHistory(directory, await storedFrames(journal, info, agent.session, mask));
  }

  return {
    capacity: host.config.values.jobs.max_active,
    async start({ task, agent: name, session: agentSession, maxSteps }) {
      signal.throwIfAborted();
      const model = await host.access.select({ flags: choiceOf(name) });
      const agent = { name, session: agentSession, under: parent.name };
      const asker = { session: session.context, origin: ORIGIN, signal };
      const job = await jobs.delegate({ task, assigned: { agent, model, maxTurns: maxSteps } }, asker);
      await project(job);
      return job.id;
    },
    async outcome(id) {
      // One that was started as the interrupt came has not been told.
      if (signal.aborted) await jobs.close();
      await jobs.ended(id);
      const job = await readJob(journal, id);
      if (!job) return { status: "error", text: `Job ${id} is not in the journal.` };
      const ended = await awaitJob(journal, job);
      await project(ended);
      return resultOf(ended, mask);
    },
    [Symbol.asyncDispose]: () => open.disposeAsync(),
  };
}

async function holdCheckout(
  { cwd, dirs }: Host,
  signal: AbortSignal,
  onNotice: (text: string) => void,
): Promise<() => void> {
  const file = lockFileOf(cwd, join(dirs?.data ?? "", "locks"));
  for (let first = true; ; first = false) {
    const release = fileLocks(dirname(file))(basename(file));
    if (release) return release;
    if (first) onNotice("Waiting for another job or plan to leave this checkout.");
    await delay(RETRY_MS, undefined, { signal });
  }
}

function resultOf({ id, state, outcome }: Job, mask: Mask): Result {
  const ending = state === "queued" ? `Job ${id} never started.` : `Job ${id} is ${state}. ${outcome?.reason ?? ""}`;
  const text = mask.text([state === "done" ? "" : ending.trim(), outcome?.text].filter(Boolean).join("\n\n"));
  return {
    status: state === "done" ? state : state === "cancelled" || state === "queued" ? "cancelled" : "error",
    text,
  };
}
