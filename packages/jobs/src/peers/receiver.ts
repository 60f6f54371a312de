import { CambiumError, messageOf, type Origin, type PeerMessage, type PeerTransport } from "@cambium/protocol";
import { awaitJob, cancelJob } from "../jobs/control.ts";
import type { Job, Principal } from "../jobs/job.ts";
import { endUnstarted, readJob, requireJob, settle } from "../jobs/ledger.ts";
import { newsOf } from "./news.ts";
import { boundedReason, faultOfTask, formatNotice, type Order } from "./notice.ts";
import { type Delegator, isSameAddress, type PeersOptions } from "./options.ts";

const MAX_HOPS = 3;

/** By the key of its job: the root of each request whose end has yet to be sent. */
const OPEN = "peer-open:";
/** By the same key: why a request will never run. It is kept until long after the request has expired. */
const REFUSED = "peer-refused:";
const REFUSAL_KEPT_MS = 24 * 3_600_000;

type Refusal = { reason: string; at: number };
type Request = Order & { kind: "request" };

/** The side that does the work, as an ordinary job of the conversation in which it is asked. */
export interface Receiver {
  /** Sends what became of the jobs of an earlier run. */
  recover(): Promise<void>;
  /** Resolves to why the order was not followed, if it was not. Give it one at a time. */
  take(order: Order, message: PeerMessage): Promise<string | undefined>;
  /** Give it each local job as it changes. */
  see(job: Job): Promise<void>;
}

/** A key names one session, so a request has one job however often it comes. */
function keyOf({ transport, bot, job }: Pick<Principal, "transport" | "bot" | "job">): string {
  return `peer:${transport}:${bot}:${job}`;
}

export function createReceiver(options: PeersOptions, transport: PeerTransport, signal: AbortSignal): Receiver {
  const { delegators, external, journal, log } = options;
  const entryOf = (bot: string): Delegator | undefined => delegators.find((entry) => entry.bot === bot);

  /** An answer to `cause` is sent even if the same has been said before. */
  async function tell(job: Job, cause = ""): Promise<void> {
    const { principal, continues } = job.spec;
    // The requester has its outcome. A continuation is this room's own business.
    if (!principal || continues) return;
    for (const news of newsOf(job, principal, transport.self, options.mask)) {
      const post = { key: `peer:${job.id}:${news.kind}:${cause}`, thread: principal.thread, session: job.id };
      await transport.send(principal, { ...post, text: formatNotice(news) });
    }
    if (job.finished) transport.setNote(OPEN + keyOf(principal), undefined);
  }

  /** The room's other events do not wait for a worker to end. */
  function tellLater(id: string, ended: Promise<Job>): void {
    ended
      .then((job) => (job.outcome ? tell(job) : undefined))
      .catch((error: unknown) => {
        if (!signal.aborted) log.warn({ job: id, error: messageOf(error) }, "A job's end was not sent.");
      });
  }

  function refusalOf({ text, hops, root, expires }: Request, key: string): string | undefined {
    if (transport.now() > expires) return "The request had expired when it arrived.";
    if (hops > MAX_HOPS) return `The request has passed through ${hops} bots, and the limit is ${MAX_HOPS}.`;
    const received = transport.notes(OPEN).some(([other, its]) => its === root && other !== OPEN + key);
    if (received || external.active.some(({ id }) => id === root))
      return "The request stems from a job that is active here, so it would make a loop.";
    return faultOfTask(text);
  }

  /** Also starts a job that a crash left between its record and its worker. */
  function start(request: Request, { from, thread }: PeerMessage, entry: Delegator, known?: Job): Promise<void> {
    const principal: Principal = { ...from, job: request.job, thread };
    const origin: Origin = { door: from.transport, sender: from.bot, role: "agent" };
    return transport.withConversation(from.channel, async (session) => {
      const jobs = options.jobsOf(session);
      if (!jobs) throw new CambiumError("failed", "This bot cannot run jobs.");
      const asker = { session, origin, signal };
      if (known) return void (await jobs.resume(known.id, asker));
      const key = keyOf(principal);
      transport.setNote(OPEN + key, request.root);
      const review = request.review || entry.review === true;
      await jobs.delegate({ task: request.text, review, received: { key, principal, only: entry.tools } }, asker);
    });
  }

  async function refuse(order: Order, { id, from, thread }: PeerMessage, reason: string): Promise<string> {
    const text = formatNotice({ kind: "refuse", job: order.job, to: from.bot, text: boundedReason(reason) });
    await transport.send(from, { key: `peer:${id}:refuse`, text, thread });
    return reason;
  }

  /** What is said not to run must never run, so the refusal is on disk before it is sent. */
  function refuseForGood(order: Order, message: PeerMessage, reason: string): Promise<string> {
    const key = keyOf({ ...message.from, job: order.job });
    for (const [old, refusal] of transport.notes(REFUSED))
      if ((refusal as Refusal).at < Date.now() - REFUSAL_KEPT_MS) transport.setNote(old, undefined);
    const masked = options.mask(reason);
    transport.setNote(REFUSED + key, { reason: masked, at: Date.now() });
    transport.setNote(OPEN + key, undefined);
    return refuse(order, message, masked);
  }

  async function takeKnown(order: Order, message: PeerMessage, job: Job): Promise<string | undefined> {
    const { id, spec } = job;
    if (message.doubt) return message.doubt;
    if (!spec.principal || !isSameAddress(spec.principal, message.from))
      return "The job was asked for in another room.";
    const entry = entryOf(message.from.bot);
    if (order.kind === "request" && job.state === "queued" && entry)
      await start(order, message, entry, job).catch((error: unknown) =>
        endUnstarted(journal, id, "failed", messageOf(error)),
      );
    if (order.kind === "cancel") tellLater(id, cancelJob(journal, job, spec.origin, signal));
    await tell(await settle(journal, await requireJob(journal, id)), message.id);
    return undefined;
  }

  return {
    async take(order, message) {
      const { from, doubt } = message;
      const key = keyOf({ ...from, job: order.job });
      const known = await readJob(journal, key);
      if (known) return takeKnown(order, message, known);
      const entry = entryOf(from.bot);
      if (!entry || doubt) {
        const reason = doubt ?? `${transport.self} does not have ${from.bot} in matrix.delegators.`;
        if (order.kind !== "request" || !message.mayAnswer()) return reason;
        return refuseForGood(order, message, reason);
      }
      const earlier = transport.note(REFUSED + key) as Refusal | undefined;
      if (earlier) return refuse(order, message, earlier.reason);
      if (order.kind !== "request") {
        const reason = order.kind === "cancel" ? "It was cancelled before it arrived." : "The request never arrived.";
        return refuseForGood(order, message, reason);
      }
      const refusal = refusalOf(order, key) ?? (await start(order, message, entry).then(() => undefined, messageOf));
      const job = await readJob(journal, key);
      // A start that was cut short by the bot's own end is tried again by the next run.
      signal.throwIfAborted();
      if (!job) return refuseForGood(order, message, refusal ?? "The job could not be recorded.");
      await tell(job);
      return undefined;
    },

    see: async (job) => (job.outcome ? tell(job) : undefined),

    async recover() {
      for (const [note] of transport.notes(OPEN)) {
        const job = await readJob(journal, note.slice(OPEN.length));
        if (!job) transport.setNote(note, undefined);
        else {
          if (job.state === "queued" && !entryOf(job.spec.origin.sender))
            await endUnstarted(journal, job.id, "cancelled", "Its requester was taken out of matrix.delegators.");
          tellLater(job.id, awaitJob(journal, job, signal));
        }
      }
    },
  };
}
