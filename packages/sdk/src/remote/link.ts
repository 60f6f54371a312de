import {
  type DeskReply,
  LINK,
  type ReportBody,
  randomId,
  type SessionInfo,
  type Submission,
  sealed,
  unsealed,
} from "@cambium/protocol";
import type { Courier } from "./bots.ts";

export interface LinkListener {
  reply(reply: DeskReply): Promise<void>;
  /** What an operator sent. After a failure it comes again. */
  input(submission: Submission): Promise<void>;
  /** The bot's process has ended. It says `attached` when it is back. */
  lost(): void;
  failed(error: unknown): void;
}

/** One session's line to a bot, which takes the terminal for gone as soon as this closes or the process dies. */
export interface Link {
  readonly attachment: string;
  /** On disk once this resolves, whether or not the bot runs. */
  report(body: ReportBody, id?: string): Promise<void>;
  /** Takes no more from the bot, and waits for what it is taking. */
  deafen(): Promise<void>;
  close(): Promise<void>;
}

export async function openLink(
  { journal, desk }: Courier,
  session: SessionInfo,
  listener: LinkListener,
): Promise<Link> {
  const { id: link } = await journal.create({ kind: LINK, key: `${LINK}:${session.id}`, cwd: session.cwd });
  const owner = await journal.own(link);
  const attachment = randomId();
  let [attached, listening] = [false, true];
  let reading = Promise.resolve();

  async function read(): Promise<void> {
    if (!listening) return;
    const running = await journal.owned(desk);
    let heard = false;
    for (const submission of await journal.inbox(link)) {
      const reply = unsealed<DeskReply>(submission);
      // Input from before the bot's reply was meant for an earlier attachment, and is the bot's to give back.
      if (!listening || (!reply && !attached)) continue;
      if (!reply) await listener.input(submission);
      await journal.withdraw(link, submission.key);
      if (reply?.attachment !== attachment) continue;
      heard = true;
      attached ||= reply.type === "attached";
      await listener.reply(reply);
    }
    if (!running && !heard && listening) listener.lost();
  }

  const unwatch = journal.watch(link, "inbox", () => {
    reading = reading.then(read).catch(listener.failed);
  });

  function deafen(): Promise<void> {
    listening = false;
    unwatch();
    return reading;
  }

  return {
    attachment,
    async report(body, id = randomId()) {
      const report = { ...body, id, attachment, session: session.id, link };
      await journal.submit(desk, sealed(`${attachment}:${body.type}:${id}`, session.id, report));
    },
    deafen,
    close: () => deafen().then(owner.release),
  };
}
