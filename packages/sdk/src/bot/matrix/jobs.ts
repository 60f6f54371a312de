import type { Job } from "@cambium/jobs";
import { createExternalJobs, type ExternalJobs } from "@cambium/jobs/external";
import { chatOf, findRoom, isAttached, type JobLedger, type MatrixChannel, sidebarOf } from "@cambium/matrix";
import { CambiumError, type Entry, messageOf, type SessionContext } from "@cambium/protocol";
import type { Host } from "../../host.ts";
import type { HostOptions } from "../../services.ts";
import { jobsOf, loadLedger } from "../../wiring/jobs.ts";
import type { BotServices } from "../part.ts";
import { workingModel } from "./talker.ts";

type Listener = (job: Job, entry?: Entry) => Promise<void>;

/** Joins the channel and the jobs: what each needs of the other. */
export function roomJobs(
  bot: BotServices,
  host: (session: SessionContext) => Host,
  channel: () => MatrixChannel,
): { ledger: JobLedger; rooms: HostOptions["jobs"]; external: ExternalJobs; listen(listener: Listener): void } {
  const { journal, queue, config, log } = bot;
  const { matrix } = config.values;
  const listeners: Listener[] = [];
  const listen = (listener: Listener): void => void listeners.push(listener);

  async function observe(job: Job, entry?: Entry): Promise<void> {
    const failed = (error: unknown): void =>
      log.warn({ job: job.id, error: messageOf(error) }, "A job's news was not posted.");
    for (const listener of listeners) await listener(job, entry).catch(failed);
  }

  const warn = (job: string, error: string): void => log.warn({ job, error }, "A job could not be tended.");
  const external = createExternalJobs({ journal, observe, warn });
  return {
    external,
    listen,
    ledger: {
      listen,
      async settle(id) {
        const { readJob, settle } = await loadLedger();
        const job = await readJob(journal, id);
        return job && settle(journal, job);
      },
      async takeUp({ id, spec }, session) {
        if (spec.external) return external.takeUp(id);
        await jobsOf(host(session))?.resume(id, { session, origin: spec.origin, signal: new AbortController().signal });
      },
      forestall: async (id, text) => (await loadLedger()).forestallReport(journal, id, text),
      async account(id) {
        const { accountOf, requireJob } = await loadLedger();
        const job = await requireJob(journal, id);
        const { text } = await accountOf(
          journal,
          job.spec.principal && !job.spec.continues ? withoutReports(job) : job,
        );
        // Markdown would draw the ledger's next line into the model's quoted words.
        return text.replace(/^(>.*\n)(?!>)/gm, "$1\n");
      },
    },
    rooms: {
      doerOf: async (session) => (matrix.talker.enabled ? { model: await workingModel(host(session)) } : undefined),
      intakeOf: (session) => jobsOf(host(session)),
      async find(room) {
        const place = await findRoom(channel().rooms(), room);
        if (isAttached(channel().rooms(), place))
          throw new CambiumError("failed", `"${room}" belongs to a terminal's session, so it takes no jobs.`);
        return queue.withSession(chatOf(place), async (found) => found);
      },
      sidebarOf: (id) => sidebarOf(channel().rooms(), id),
      load: () => ({
        active: bot.hosts.reduce((sum, each) => sum + (jobsOf(each)?.count ?? 0), 0),
        limit: config.values.jobs.max_active,
      }),
      external: () => external.active.map(({ id }) => id),
      observe,
    },
  };
}

/** The notices to the bot that asked carry these, in the same room, bounded and only where they may leave. */
function withoutReports({ outcome, review, ...job }: Job): Job {
  return {
    ...job,
    progress: "",
    outcome: outcome && { ...outcome, text: "" },
    review: review && { ...review, text: "" },
  };
}
