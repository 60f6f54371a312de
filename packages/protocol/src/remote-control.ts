import type { Entry } from "./entry.ts";
import type { Answer, Question } from "./gate.ts";
import type { Submission } from "./journal.ts";
import { REMOTE_DOOR } from "./origin.ts";

/*
 * A terminal and a bot talk through two inboxes in the bot's journal. The bot owns a desk, to which terminals submit
 * reports. A terminal owns a link, to which the bot submits its replies and what operators send. Neither session has
 * entries: owning one is how each side shows that it is alive.
 */
export const DESK = "remote_desk";
export const LINK = "remote_link";

/** A desk's key is this and the bot's account. */
export const DESK_KEY = "remote-control:";

/** Names the form of what follows, so that programs of two versions refuse each other. */
const TOPIC = "remote-control/1";

/** From a terminal, with credentials already masked: only that process knows them all. */
export type ReportBody =
  /** `after` is the attachment that this one takes over from, as after `/clear`. */
  | { type: "attach"; cwd: string; room?: string | undefined; after?: string | undefined }
  | { type: "detach"; text: string }
  | { type: "clean"; days: number }
  | { type: "step"; entry: Entry<"turn_start" | "reply" | "result" | "edit" | "turn_end"> }
  | { type: "say"; as: "typed" | "answer" | "prose" | "plain"; text: string; replyTo?: string | undefined }
  /** `asker` is the session or one of its jobs. */
  | { type: "ask"; asker: string; question: Question }
  /** Without an answer, it has lapsed. An answer without a sender was given on the terminal's machine. */
  | { type: "settle"; asker: string; answer?: (Pick<Answer, "decision"> & { sender?: string }) | undefined };

/** `id` is that of the entry that it stems from, if any: reporting it again posts nothing. */
export type Report = ReportBody & { id: string; attachment: string; session: string; link: string };

/** From a bot. `attached` comes again each time that it starts. */
export type DeskReply = { attachment: string } & (
  | { type: "attached"; url: string; text: string }
  | { type: "refused" | "cleaned"; text: string }
);

/** The sender is the terminal's session, so that purging that finds what still waits. */
export function sealed(key: string, session: string, message: Report | DeskReply): Submission {
  const origin = { door: REMOTE_DOOR, sender: session, role: "agent" } as const;
  return { type: "note", topic: TOPIC, text: JSON.stringify(message), key, origin };
}

export function unsealed<Message extends Report | DeskReply>(submission: Submission): Message | undefined {
  return submission.type === "note" && submission.topic === TOPIC ? JSON.parse(submission.text) : undefined;
}
