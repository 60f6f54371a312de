import { setTimeout as sleep } from "node:timers/promises";
import {
  backoff,
  CambiumError,
  type Channel,
  chatKey,
  chatOfKey,
  DeliveryError,
  type Json,
  messageOf,
  type Outbound,
  type QueuedPost,
} from "@cambium/protocol";
import type { DispatchOptions } from "./ports.ts";

/** What the outbox holds of a part: its content for the channel, and with the first the whole text, for the audit. */
export type Parcel = { content: Json; text?: string; turn?: string };

/** Takes posts through the outbox to their channels: in order for each chat, and many chats at once. */
export interface Courier {
  post(outbound: Outbound): Promise<void>;
  /** Starts delivering, and takes up whatever waits. */
  wake(): Promise<void>;
  /** Resolves once all that remains is waiting for a retry. */
  drain(): Promise<void>;
  stop(): Promise<void>;
}

export function createCourier({ bus, journal, log, channel, audit, emit }: DispatchOptions): Courier {
  const { outbox } = journal;
  const rounds = new Map<string, { again: boolean; done: Promise<void> }>();
  const [draining, stopping] = [new AbortController(), new AbortController()];
  let started = false;
  /** Never less than the number of pending posts, so they are counted only near the cap. */
  let atMost = Number.POSITIVE_INFINITY;

  function serve(destination: string): void {
    const running = rounds.get(destination);
    if (running) running.again = true;
    if (running || !started || stopping.signal.aborted) return;
    const round = { again: false, done: Promise.resolve() };
    rounds.set(destination, round);
    round.done = (async () => {
      do {
        round.again = false;
        await deliverAll(destination).catch(async (error: unknown) => {
          log.error({ chat: destination, error: messageOf(error) }, "The outbox could not be used.");
          round.again = await pause(bus.poll_ms);
        });
      } while (round.again);
      rounds.delete(destination);
    })();
  }

  function pause(ms: number): Promise<boolean> {
    return sleep(Math.min(ms, bus.max_retry_backoff_ms), true, { signal: draining.signal }).catch(() => false);
  }

  async function deliverAll(destination: string): Promise<void> {
    while (!stopping.signal.aborted) {
      const [post] = await outbox.pending(destination, 1);
      if (!post) return;
      const early = post.retryAt - Date.now();
      if (early <= 0) await deliver(post);
      else if (!(await pause(early))) return;
    }
  }

  async function deliver(post: QueuedPost): Promise<void> {
    const chat = chatOfKey(post.destination);
    const carrier = channel(chat.channel);
    if (!carrier) return outbox.bury(post.id, `The bot has no channel "${chat.channel}".`);
    const { content, text, turn } = post.content as Parcel;
    const [shown, began] = [textOfPart(content), Date.now()];
    const action = post.revision > 0 ? "edit" : "send";
    const about = { session: post.session ?? null, turn, door: chat.channel, destination: chat.id };
    if (post.attemptedAt === null) await outbox.attempt(post.id);
    const record = audit({ ...about, action, text: text ?? shown });
    let receipt: string;
    try {
      receipt = await withinTime((signal) => carrier.deliver(chat, { ...post, content }, signal));
    } catch (error) {
      record.fail(error);
      if (stopping.signal.aborted) return;
      const outcome = await failed(post, carrier, error);
      return emit({ type: "settled", chat, direction: "outbound", outcome, ms: Date.now() - began });
    }
    await outbox.confirm(post.id, receipt);
    record.posted(shown, receipt);
    record.end();
    emit({ type: "settled", chat, direction: "outbound", outcome: "done", ms: Date.now() - began });
  }

  /** A channel that ignores its signal must hold up neither its chat nor a stop. */
  async function withinTime(work: (signal: AbortSignal) => Promise<string>): Promise<string> {
    const controller = new AbortController();
    const { promise, reject } = Promise.withResolvers<never>();
    const giveUp = (): void => {
      reject(new Error("The delivery did not finish in time (bus.processing_timeout_ms)."));
      controller.abort();
    };
    const timer = setTimeout(giveUp, bus.processing_timeout_ms);
    underWay.add(giveUp);
    try {
      return await Promise.race([work(controller.signal), promise]);
    } finally {
      clearTimeout(timer);
      underWay.delete(giveUp);
    }
  }
  const underWay = new Set<() => void>();

  async function failed(post: QueuedPost, carrier: Channel, error: unknown): Promise<"retry" | "dead"> {
    const told = error instanceof DeliveryError ? error : undefined;
    const excused = told?.retryAfterMs !== undefined || carrier.unready?.() !== undefined;
    const failures = post.failures + (excused ? 0 : 1);
    const facts = { chat: post.destination, failures, error: messageOf(error) };
    if (told?.permanent || failures >= bus.max_attempts) {
      log.error(facts, "A post became a dead letter.");
      await outbox.bury(post.id, messageOf(error));
      return "dead";
    }
    log.warn(facts, "A post was not delivered, and will be tried again.");
    const wait = told?.retryAfterMs ?? backoff(failures, bus.retry_backoff_ms, bus.max_retry_backoff_ms);
    await outbox.postpone(post.id, { failures, retryAt: Date.now() + wait });
    return "retry";
  }

  async function settled(): Promise<void> {
    while (rounds.size > 0) await Promise.all([...rounds.values()].map(({ done }) => done));
  }

  return {
    async post(outbound) {
      const { chat, key: entry, revision = 0, session, turn, text } = outbound;
      const carrier = channel(chat.channel);
      if (!carrier) throw new CambiumError("not_found", `The bot has no channel "${chat.channel}".`);
      const destination = chatKey(chat);
      const parts = (await carrier.parts?.(outbound)) ?? [outbound as unknown as Json];
      if (parts.length === 0) return;
      const posts = parts.map((content, part) => {
        const parcel: Parcel = { content, turn, ...(part === 0 && carrier.parts && { text }) };
        return { entry, destination, part, revision, session, content: parcel };
      });
      if (atMost >= bus.max_pending_outbound) atMost = (await outbox.depth()).pending;
      const full = atMost >= bus.max_pending_outbound;
      atMost += posts.length;
      await outbox.put(posts, full ? "The outbox was full (bus.max_pending_outbound)." : undefined);
      if (full) emit({ type: "settled", chat, direction: "outbound", outcome: "dead", ms: 0 });
      else serve(destination);
    },
    async wake() {
      started = true;
      atMost = Number.POSITIVE_INFINITY;
      for (const destination of await outbox.destinations()) serve(destination);
    },
    drain() {
      draining.abort();
      return settled();
    },
    stop() {
      draining.abort();
      stopping.abort();
      for (const giveUp of underWay) giveUp();
      return settled();
    },
  };
}

export function textOfPart(content: Json): string {
  const { text, body } = Object(content) as { text?: unknown; body?: unknown };
  return [text, body].find((value) => typeof value === "string") ?? JSON.stringify(content);
}
