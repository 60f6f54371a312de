import {
  CambiumError,
  type Cursor,
  chatKey,
  concludes,
  type Followed,
  isLocal,
  JOB_REPORT,
  jobUpdateOf,
  messageOf,
  type Origin,
} from "@cambium/protocol";
import type { ChatSession, DispatchOptions, End, Venue } from "../queue/ports.ts";
import { finishRow, isKnown, keyOf, processing, type Row, rowAt, updateRow } from "../queue/rows.ts";
import { answerOf, type Settlement } from "../queue/settlement.ts";
import { settleCommands } from "./recovery.ts";
import { endOf, submissionOf } from "./submission.ts";
import { watchProgress } from "./watchdog.ts";

/** A message whose turn has been taken up this often without a step forward is probably what ends the process. */
const MOST_STARTS = 25;

/** Stands for the running turn among the keys of commands. */
const TURN = "";

/** A loaded session: it takes its chat's rows, and turns what the journal gains into posts. */
export interface Conversation {
  readonly session: ChatSession;
  /** Whether a turn or a job runs in it. */
  readonly busy: boolean;
  /** Whether its turn only waits, for a person or to try the provider again. */
  readonly waiting: boolean;
  /** Resolves once the row is answered, set back or dead. */
  take(row: Row): Promise<void>;
  /** A turn that is still running stays open in the journal. */
  close(): Promise<void>;
}

export interface ConversationOptions extends DispatchOptions {
  settlement: Settlement;
  /** It has failed, or its chat has moved to another session, so it must be given no more. */
  onSpent(): void;
}

export async function converse(
  options: ConversationOptions,
  venue: Venue,
  session: ChatSession,
  from: Cursor,
): Promise<Conversation> {
  const { bus, db, log, settlement } = options;
  const { chat } = venue;
  const { context } = session;
  const key = chatKey(chat);
  const channel = options.channel(chat.channel);
  const waiters = new Map<number, PromiseWithResolvers<void>>();
  /** The turn and the commands whose end has not been dealt with, and who started them. */
  const open = new Map<string, { origin: Origin; queued: boolean; turn?: string }>();
  let struggling = true;
  let retryAt = 0;
  let over: unknown;

  const rows = (): Row[] => processing(db, key).filter((row) => row.session === session.id);
  const turnRow = (): Row | undefined => rows().find(({ id }) => id === open.get(TURN)?.origin.replyTo);
  const mustReopen = (): boolean => !context.state.turn && !session.hasJobs() && session.outdated();
  const watchdog = watchProgress(session, bus.processing_timeout_ms, () => {
    const reason = `It made no progress for ${bus.processing_timeout_ms / 1000} s (bus.processing_timeout_ms).`;
    cutShort(reason).catch(fail);
  });

  async function cutShort(reason: string): Promise<void> {
    const row = turnRow();
    if (row) await db.write(() => updateRow(db, row, "reason = ?", reason));
    session.interrupt();
  }

  /** The cursor stays behind whatever is still open, so that a restart sees that from its start. */
  function bookmark(cursor: Cursor): void {
    if (venue.isolated || open.size > 0) return;
    const sql = "UPDATE chats SET cursor = ?, unsettled = ? WHERE key = ? AND session = ?";
    db.run(sql, cursor, Number(session.hasJobs()), key, session.id);
  }

  function markUnsettled(): Promise<unknown> {
    return db.write(() => db.run("UPDATE chats SET unsettled = 1 WHERE key = ?", key));
  }

  async function ended(end: End): Promise<void> {
    const name = end.type === "turn_end" ? TURN : end.key;
    const opener = open.get(name);
    const source = { session: session.id, ...(opener?.turn && { turn: opener.turn }) };
    open.delete(name);
    if (end.type === "command_end" && end.prompt) return;
    const target = end.type === "command_end" && !venue.isolated ? end.switchTo : undefined;
    const latest = target === undefined ? 0 : await options.journal.cursor();
    const record = (): void => {
      bookmark(end.cursor);
      if (target) db.run("UPDATE chats SET session = ?, cursor = ? WHERE key = ?", target, latest, key);
    };
    const row = rows().find((candidate) => concludes(end, keyOf(candidate)));
    if (row) {
      await settlement.conclude(row, end, source, record);
      if (target || mustReopen()) options.onSpent();
      return waiters.get(row.position)?.resolve();
    }
    // What someone does with the session at this machine is not for the chat to read.
    if (opener && !opener.queued && !isLocal(opener.origin))
      await settlement.announce({ end, outbound: answerOf(key, end, source) });
    await db.write(() => bookmark(end.cursor));
  }

  /** The provider retries by itself, from the message's own budget. A reply fills that again. */
  async function retried(reason: string): Promise<void> {
    const row = turnRow();
    if (!row) return;
    struggling = true;
    if (row.attempts + 1 >= bus.max_attempts) return cutShort(reason);
    await db.write(() => updateRow(db, row, "attempts = attempts + 1"));
    options.emit({ type: "settled", chat, direction: "inbound", outcome: "retry", ms: Date.now() - row.at });
  }

  async function progressed(): Promise<void> {
    struggling = false;
    const row = turnRow();
    if (row && (row.attempts > 0 || row.starts > 1))
      await db.write(() => updateRow(db, row, "attempts = 0, starts = 1"));
  }

  async function handle(item: Followed, live: boolean): Promise<void> {
    if (live) options.emit({ type: "followed", chat, item, session: context });
    try {
      await channel?.observe?.(chat, item, context);
    } catch (error) {
      log.warn({ chat: key, error: messageOf(error) }, "A channel failed to follow its chat.");
    }
    if (item.type === "turn_start" || item.type === "command") {
      const { origin } = item;
      const queued = isKnown(db, key, origin.replyTo ?? "");
      open.set(item.type === "command" ? item.key : TURN, {
        origin,
        queued,
        turn: item.type === "turn_start" ? item.id : undefined,
      });
      if (!queued) await markUnsettled();
    } else if (item.type === "turn_end" || item.type === "command_end") await ended(item);
    else if (item.type === "retry") await retried(item.reason);
    else if (item.type === "reply" && item.stop !== "interrupted" && live && struggling) await progressed();
    else if (live && jobUpdateOf(item)) await markUnsettled();
    else if (item.type === "note" && item.topic?.startsWith(JOB_REPORT)) {
      const outbound = { chat, key: item.id, kind: "notice" as const, text: item.text, session: session.id };
      await settlement.announce({ outbound });
      await db.write(() => bookmark(item.cursor));
    }
  }

  function fail(error: unknown): void {
    over ??= error;
    caughtUp.reject(error);
    for (const waiter of waiters.values()) waiter.reject(error);
    options.onSpent();
  }

  await settleCommands(session, from);
  const known = session.cursor;
  const caughtUp = Promise.withResolvers<void>();
  if (from >= known) caughtUp.resolve();
  const following = (async () => {
    for await (const item of session.follow(from)) {
      const cursor = "cursor" in item ? item.cursor : undefined;
      watchdog.saw(item);
      if (item.type === "retry") retryAt = Date.now() + item.waitMs;
      await handle(item, cursor === undefined || cursor > known);
      if (cursor === known) caughtUp.resolve();
    }
    throw new CambiumError("session_closed", "The chat's session was closed.");
  })().catch(fail);
  await caughtUp.promise;
  const cut = context.state.turn ? turnRow() : undefined;
  const poisonous = cut !== undefined && cut.starts >= MOST_STARTS;
  if (poisonous) {
    const reason = `The bot stopped ${cut.starts} times while it worked on this message.`;
    await db.write(() => updateRow(db, cut, "attempts = ?, reason = ?", bus.max_attempts, reason));
  }
  await session.start({ continueTurn: !poisonous });
  watchdog.saw();

  /** It may have been withdrawn since it was read. */
  function claim(row: Row): Promise<boolean> {
    return db.write(() => {
      if (!rowAt(db, row.position)) return false;
      updateRow(db, row, "state = 'processing', starts = starts + 1, session = ?", session.id);
      return true;
    });
  }

  async function submit(row: Row): Promise<void> {
    const { inbound } = row;
    const { sender, door = chat.channel, quiet } = inbound;
    const origin: Origin = {
      door,
      sender,
      role: options.roleOf(chat, inbound),
      replyTo: row.id,
      ...(quiet && { quiet }),
    };
    const submission = await submissionOf(row, origin, context);
    const answered = submission.type === "message" || submission.type === "command";
    if (answered && row.lane !== "urgent" && !context.state.turn) await session.prepare(origin);
    if (answered && mustReopen()) {
      // The row stays open, so it is taken again.
      options.onSpent();
      return waiters.get(row.position)?.resolve();
    }
    const added = await session.submit(submission);
    if (answered) {
      const end = added || open.size > 0 ? undefined : await endOf(submission.key, context);
      if (end && waiters.has(row.position)) await ended(end);
      return;
    }
    await db.write(() => finishRow(db, row));
    waiters.get(row.position)?.resolve();
  }

  return {
    session,
    get busy() {
      return over === undefined && (open.size > 0 || session.hasJobs() || context.state.turn !== null);
    },
    get waiting() {
      return context.state.question !== null || Date.now() < retryAt;
    },
    async take({ position, round }) {
      if (over) throw over;
      // Catching up with the journal may have settled it.
      const row = rowAt(db, position);
      if (row?.round !== round) return;
      const waiter = Promise.withResolvers<void>();
      waiters.set(position, waiter);
      struggling ||= row.attempts > 0 || row.starts > 0;
      try {
        await Promise.all([waiter.promise, claim(row).then((ours) => (ours ? submit(row) : waiter.resolve()))]);
      } finally {
        waiters.delete(position);
      }
    },
    async close() {
      await session.close({ suspend: true });
      await following;
      watchdog.stop();
    },
  };
}
