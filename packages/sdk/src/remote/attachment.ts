import type { OwnedSession } from "@cambium/core";
import type { Mask } from "@cambium/policy/masking";
import {
  type DeskReply,
  type Followed,
  hasCode,
  messageOf,
  REMOTE_DOOR,
  type Submission,
  type Transient,
} from "@cambium/protocol";
import { backlogOf } from "./backlog.ts";
import type { Courier } from "./bots.ts";
import { openLink } from "./link.ts";
import { createNarrator } from "./narrator.ts";

export interface AttachOptions {
  room?: string | undefined;
  /** The attachment that this one takes over from. */
  after?: string | undefined;
  onReply(reply: DeskReply): void;
  onLost(): void;
}

/** The room's client on a session's port: it submits what operators send, and reports what it follows. */
export interface Attachment {
  readonly id: string;
  readonly session: OwnedSession;
  /** Shows a notice in the terminal alone. */
  tell(level: "info" | "warning", text: string): void;
  submit(submission: Submission): Promise<void>;
  /** Reports all that has happened so far, and resolves to the room's input that the session has not taken. */
  stop(): Promise<Submission[]>;
  /** `farewell` is posted in the room. */
  close(farewell?: string): Promise<void>;
}

export async function attach(
  bot: Courier,
  session: OwnedSession,
  mask: Mask,
  options: AttachOptions,
): Promise<Attachment> {
  const { context } = session;
  const { journal } = context;
  const stopping = new AbortController();
  const unreported = new WeakSet<Followed>();
  let cursor = session.cursor;
  let lastFailure: string | undefined;

  function tell(level: "info" | "warning", text: string): void {
    const notice: Transient = { type: "notice", level, text };
    unreported.add(notice);
    context.emit(notice);
  }

  function failed(error: unknown): void {
    const text = `Remote control met a problem. ${messageOf(error)}`;
    if (text !== lastFailure) tell("warning", text);
    lastFailure = text;
  }

  const link = await openLink(bot, context.info, {
    reply: async (reply) => options.onReply(reply),
    lost: options.onLost,
    input: submit,
    failed,
  });
  const narrator = createNarrator(session.id, journal, mask, link);

  async function takeBack(): Promise<Submission[]> {
    const taken: Submission[] = [];
    for (const each of await journal.inbox(session.id)) {
      const waits = each.origin.door === REMOTE_DOOR && (each.type === "message" || each.type === "command");
      if (waits && (await journal.withdraw(session.id, each.key))) taken.push(each);
    }
    return taken;
  }

  async function submit(given: Submission): Promise<void> {
    const submission = { ...given, origin: { ...given.origin, door: REMOTE_DOOR } };
    const { sender, replyTo } = submission.origin;
    if (submission.type === "answer") {
      const asker = narrator.askerOf(submission.question);
      if (asker && asker !== session.id) return void (await journal.submit(asker, submission));
    }
    if (submission.type === "message" && bot.journal !== journal)
      for (const block of submission.content)
        if (block.type === "image") await journal.putBlob(await bot.journal.getBlob(block.blob));
    if (submission.type === "cancel") {
      // What waits goes first, or it would start the moment the turn stops.
      const dropped = (await takeBack()).length;
      const text = dropped > 0 ? "What was waiting has been dropped." : context.state.turn ? "" : "No turn is running.";
      if (text) await link.report({ type: "say", as: "plain", text, replyTo });
      if (context.state.turn) tell("info", `${sender} stops the turn from the room.`);
    }
    await session.submit(submission);
  }

  async function follow(items: AsyncIterable<Followed>): Promise<void> {
    try {
      for await (const item of items) {
        if (!unreported.has(item)) await narrator.take(item).catch(failed);
        if ("cursor" in item) cursor = item.cursor;
      }
    } catch (error) {
      // A full disk ends those who follow, and the session goes on once there is room.
      if (hasCode(error, "journal")) return follow(session.follow(cursor, stopping.signal));
      failed(error);
    }
  }

  try {
    const { room, after } = options;
    await link.report({ type: "attach", cwd: context.state.settings.cwd, room, after });
    for (const entry of await backlogOf(session, cursor, room === undefined)) await narrator.take(entry);
  } catch (error) {
    await link.close();
    throw error;
  }
  const following = follow(session.follow(cursor, stopping.signal));

  return {
    id: link.attachment,
    session,
    tell,
    submit,
    async stop() {
      await link.deafen();
      const untaken = await takeBack();
      stopping.abort();
      await following;
      for (const entry of await journal.after(session.id, cursor)) await narrator.take(entry);
      return untaken;
    },
    async close(farewell) {
      stopping.abort();
      try {
        if (farewell) await link.report({ type: "detach", text: farewell });
      } finally {
        await link.close();
      }
    },
  };
}
