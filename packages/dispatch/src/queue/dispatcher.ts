import {
  type Acceptance,
  type Chat,
  chatKey,
  chatOfKey,
  type Inbound,
  messageOf,
  type Outbound,
  type SessionContext,
} from "@cambium/protocol";
import { createPool } from "../chats/pool.ts";
import { admit } from "./admission.ts";
import { createCourier } from "./courier.ts";
import { type DeadLetters, deadLettersOf } from "./dead-letters.ts";
import type { DispatchOptions } from "./ports.ts";
import { finishRow, type InboundDepth, inboundDepth, type Lane, OPEN, type Row } from "./rows.ts";
import { createSettlement } from "./settlement.ts";
import { createWorker } from "./worker.ts";

export interface QueueStats {
  inbound: InboundDepth;
  outbound: { pending: number; dead: number };
  loadedChats: number;
}

/** The queue, as the bot's parts use it. */
export interface Queue {
  /** On disk once this resolves. */
  accept(channel: string, inbound: Inbound): Promise<Acceptance>;
  /** The same inside the caller's `db.write`, with which it stands or falls. An inbound with a `door` has no rate limit. */
  enqueue(channel: string, inbound: Inbound): Acceptance;
  /** Takes back what was accepted under this id in one of these chats, unless it has been started. */
  withdraw(id: string, among: (chat: Chat) => boolean): Promise<void>;
  post(outbound: Outbound): Promise<void>;
  /** Whether anything of the chat's, or its inbound with this id, waits or runs. */
  busy(chat: Chat, id?: string): boolean;
  /** Makes a chat known, as a message from it would. */
  enrol(chat: Chat): Promise<void>;
  /** Every chat that has ever been heard from. */
  chats(): Chat[];
  withSession<T>(chat: Chat, work: (session: SessionContext) => Promise<T>): Promise<T>;
  stats(): Promise<QueueStats>;
  deadLetters: DeadLetters;
}

export interface Dispatcher extends Queue {
  /** Takes up what the last run left, and serves what arrives. */
  start(): Promise<void>;
  /** Starts no more turns, and waits for those that run until the drain's time is up. */
  drain(): Promise<void>;
  /** Turns that still run stay open in the journal, and go on at the next start. */
  stop(): Promise<void>;
}

export function createDispatcher(options: DispatchOptions): Dispatcher {
  const { bus, db, journal, log } = options;
  const courier = createCourier(options);
  const settlement = createSettlement(options, courier);
  const pool = createPool(options, settlement);
  const worker = createWorker(options, pool, settlement);
  let poll: NodeJS.Timeout | undefined;

  function laneOf(chat: Chat, inbound: Inbound): Lane {
    if (inbound.type === "answer" || inbound.type === "cancel") return "urgent";
    if (inbound.type === "command" && options.isImmediate(chat, inbound.line)) return "urgent";
    return inbound.type === "note" || inbound.door ? "free" : "metered";
  }

  const enqueue: Queue["enqueue"] = (channel, inbound) => {
    const chat = { channel, id: inbound.chat };
    const acceptance = admit(db, bus, chatKey(chat), inbound, laneOf(chat, inbound));
    if (acceptance.status === "accepted") worker.wake();
    if (acceptance.status === "refused") log.warn({ chat: chatKey(chat), id: inbound.id }, acceptance.reason);
    if (acceptance.status === "accepted" && !inbound.door) options.emit({ type: "heard", chat });
    options.emit({ type: "arrived", chat, status: acceptance.status });
    return acceptance;
  };

  function lookAround(): void {
    worker.wake();
    courier.wake().catch((error: unknown) => log.error({ error: messageOf(error) }, "The outbox could not be read."));
  }

  async function within(ms: number, work: Promise<void>): Promise<void> {
    const late = Promise.withResolvers<void>();
    const timer = setTimeout(late.resolve, ms);
    await Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
  }

  return {
    enqueue,
    accept: (channel, inbound) => db.write(() => enqueue(channel, inbound), { sync: true }),
    withdraw: (id, among) =>
      db.write(
        () => {
          const sql = `SELECT position, chat FROM inbound INDEXED BY inbound_open WHERE ${OPEN} AND starts = 0 AND id = ?`;
          for (const row of db.all<Pick<Row, "position" | "chat">>(sql, id))
            if (among(chatOfKey(row.chat))) finishRow(db, row);
        },
        { sync: true },
      ),
    post: (outbound) => courier.post({ ...outbound, text: options.mask(outbound.text) }),
    busy: (chat, id) =>
      db.get(`SELECT 1 FROM inbound WHERE chat = ? AND ${OPEN} AND id = ifnull(?, id)`, chatKey(chat), id ?? null) !==
      undefined,
    enrol: (chat) =>
      db.write(() => {
        db.run("INSERT OR IGNORE INTO chats (key) VALUES (?)", chatKey(chat));
        options.emit({ type: "heard", chat });
      }),
    chats: () => db.all<{ key: string }>("SELECT key FROM chats").map(({ key }) => chatOfKey(key)),
    withSession: (chat, work) => pool.use(chat, ({ session }) => work(session.context)),
    stats: async () => ({
      inbound: await db.read(() => inboundDepth(db)),
      outbound: await journal.outbox.depth(),
      loadedChats: pool.size,
    }),
    deadLetters: deadLettersOf(db, journal.outbox, () => poll && lookAround()),
    async start() {
      worker.start();
      await courier.wake();
      poll = setInterval(lookAround, bus.poll_ms);
      for (const { key } of await db.read(() => db.all<{ key: string }>("SELECT key FROM chats WHERE unsettled"))) {
        pool
          .use(chatOfKey(key), async () => undefined)
          .catch((error: unknown) => log.warn({ chat: key, error: messageOf(error) }, "A chat could not be taken up."));
      }
    },
    async drain() {
      clearInterval(poll);
      // No answer can arrive any more, so a question is not worth waiting for.
      poll = setInterval(pool.suspendWaiting, 50);
      await within(bus.drain_timeout_ms, worker.drain());
    },
    async stop() {
      clearInterval(poll);
      worker.stop();
      await pool.close();
      await worker.drain();
      await within(Math.min(bus.drain_timeout_ms, 3000), courier.drain());
      await courier.stop();
    },
  };
}
