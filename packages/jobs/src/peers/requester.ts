import {
  CambiumError,
  type PeerAddress,
  type PeerMessage,
  type PeerTransport,
  randomId,
  UNKNOWN_USAGE,
} from "@cambium/protocol";
import type { Asker } from "../jobs/desk.ts";
import type { Tend } from "../jobs/external.ts";
import type { Job, Outcome } from "../jobs/job.ts";
import { readJob } from "../jobs/ledger.ts";
import { boundedReason, faultOfTask, formatNotice, type News } from "./notice.ts";
import { isSameAddress, type PeersOptions } from "./options.ts";

/** How long a request holds, and how long an answer to it or to a probe may take. */
const PATIENCE_MS = 2 * 60_000;
const PROBE_EVERY_MS = 5 * 60_000;

export interface RemoteRequest {
  bot: string;
  task: string;
  review?: boolean | undefined;
}

/** The side that gives work away. It sends a job once, and from then on only asks after it. */
export interface Requester {
  delegate(request: RemoteRequest, asker: Asker): Promise<Job>;
  /** Resolves to why the news was ignored, if it was. */
  take(news: News, message: PeerMessage): Promise<string | undefined>;
}

export function createRequester(options: PeersOptions, transport: PeerTransport): Requester {
  const { delegates, external, journal, maxActive } = options;
  const toldToStop = new Set<string>();
  let opening = 0;

  const addressOf = ({ spec }: Job): PeerAddress => spec.external?.data as unknown as PeerAddress;
  const requestKey = ({ id }: Job): string => `peer:${id}:request`;
  const end = (job: Job, state: Outcome["state"], reason: string): Promise<Job> =>
    job.outcome
      ? external.review(job.id, { verdict: "none", text: reason, usage: UNKNOWN_USAGE })
      : external.end(job.id, { state, text: "", reason, usage: UNKNOWN_USAGE });

  async function request(job: Job): Promise<void> {
    const { id, spec, createdAt } = job;
    const to = addressOf(job);
    const expires = transport.now() + (createdAt + PATIENCE_MS - Date.now());
    // No worker can delegate, so every request of this bot is the first of its chain.
    const fields = { root: id, hops: 1, review: spec.review, expires };
    const text = formatNotice({ kind: "request", job: id, to: to.bot, text: spec.task, ...fields });
    await transport.send(to, { key: requestKey(job), text, session: id });
  }

  /** A cancel is answered as a probe is, so it takes the probe's place and is repeated until the job ends. */
  async function probe(job: Job): Promise<void> {
    const { id, marks } = job;
    const to = addressOf(job);
    await external.mark(id, "probed");
    const text = formatNotice({ kind: marks.cancelling ? "cancel" : "probe", job: id, to: to.bot, text: "" });
    await transport.send(to, { key: `peer:${id}:${randomId()}`, text, follows: requestKey(job), session: id });
    if (marks.cancelling) toldToStop.add(id);
  }

  const tend: Tend = async (job, restarted, again) => {
    const { id, marks } = job;
    const { dispatched = 0, acknowledged = 0, probed = 0, cancelling } = marks;
    if (job.finished) return void toldToStop.delete(id);
    if (job.state === "queued") {
      if (Date.now() < job.createdAt + PATIENCE_MS) await external.mark(id, "dispatched");
      else await end(job, "failed", "The request expired before it could be sent.");
      return;
    }
    // The mark comes first, so a crash can fall between the two. The outbox sends a key once.
    if (!acknowledged && !probed && !cancelling) await request(job);
    if (restarted || (cancelling && !toldToStop.has(id))) return probe(job);
    const unanswered = probed > acknowledged;
    const quietUntil = acknowledged ? acknowledged + PROBE_EVERY_MS : dispatched + PATIENCE_MS;
    const wait = (unanswered ? probed + PATIENCE_MS : quietUntil) - Date.now();
    if (wait > 0) return again(wait);
    // Silence means nothing while this bot cannot hear.
    if (!unanswered || !transport.online()) return probe(job);
    const advice = job.outcome ? "" : " The job may have run, or may still. It was not sent again: check there.";
    await end(job, "indeterminate", `${addressOf(job).bot} has stopped answering.${advice}`);
  };
  external.handle("remote", tend);

  function refusalOf({ session, origin }: Asker, to: PeerAddress, task: string): string | undefined {
    // What was scheduled has its operator's role, but nobody is being answered.
    if (origin.role !== "admin" || origin.door !== to.transport)
      return "Only a turn that answers an operator can give work to another bot.";
    const { planning, dryRun } = options.standingOf(session, origin.door);
    if (planning || dryRun) return `Another bot would not keep to ${planning ? "plan mode" : "a dry run"}.`;
    if (session.state.facts.personal_data) return "This conversation has read personal files, which must stay here.";
    if (to.bot === transport.self) return "That is this bot itself. Use delegate.";
    if (opening + external.active.filter(({ spec }) => spec.external?.kind === "remote").length >= maxActive)
      return `Other bots have ${maxActive} jobs of this one (jobs.max_active). Wait for one, or cancel it.`;
    return faultOfTask(task);
  }

  return {
    async delegate({ bot, task: given, review = false }, asker) {
      const wanted = Object.entries(delegates).find(([name, each]) => [name, each.bot].includes(bot))?.[1];
      if (!wanted)
        throw new CambiumError(
          "not_found",
          `There is no bot "${bot}". Name one of: ${Object.keys(delegates).join(", ")}`,
        );
      const task = options.mask(given).toWellFormed();
      const refusal = refusalOf(asker, wanted, task);
      if (refusal) throw new CambiumError("failed", `No job was sent. ${refusal}`);
      opening++;
      try {
        const to = await transport.reach(wanted.bot, wanted.channel);
        return await external.open({ kind: "remote", by: to.bot, task, review, data: { ...to } }, asker);
      } finally {
        opening--;
      }
    },

    async take(news, { from }) {
      const job = await readJob(journal, news.job);
      const sent = job?.spec.external?.kind === "remote" && job.marks.dispatched && isSameAddress(addressOf(job), from);
      if (!job || !sent) return "No such job was sent to that bot in that room.";
      if (job.finished) return `The job is already ${job.state}.`;
      const { id, marks } = job;
      if (news.kind === "result") {
        const { state, text, reason, usage, calls, refused, reviewDue } = news;
        const outcome = { state, text, reason: reason && boundedReason(reason), usage, calls, refused, reviewDue };
        await external.end(id, outcome);
      } else if (news.kind === "review") {
        await external.review(id, { verdict: news.verdict, text: news.text, usage: news.usage });
      } else if (news.kind === "refuse") {
        if (marks.acknowledged)
          await end(job, "indeterminate", `${from.bot} took the job, and has no record of it now. Check there.`);
        else if (marks.cancelling) await end(job, "cancelled", `${from.bot} had not started it, and never will.`);
        else await end(job, "failed", `${from.bot} did not start it. ${boundedReason(news.text)}`);
      }
      await external.mark(id, "acknowledged");
      return undefined;
    },
  };
}
