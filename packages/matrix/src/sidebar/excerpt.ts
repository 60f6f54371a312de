import { PEER_NOTICE } from "@cambium/protocol";
import { TYPED_ANSWER } from "../approvals/approvals.ts";
import { REQUEST_MARK } from "../approvals/prompt.ts";
import { type Arrival, arrivalOf } from "../arrival.ts";
import type { RoomEvent } from "../client/port.ts";
import { relationOf } from "../message.ts";
import { STATUS_MARK } from "../posts/content.ts";
import type { Rooms } from "../rooms.ts";
import { recentIn } from "../timeline.ts";
import { wishOf } from "./wish.ts";

/** Events to read back: the first number usually does, and edits of activity notices can make it the second. */
const WINDOWS = [100, 1000];
const MAX_MESSAGES = 100;
const MESSAGE_CHARS = 4000;
const TOTAL_CHARS = 40_000;

/** A message as the room shows it now. */
export interface Line {
  event: RoomEvent;
  text: string;
  /** A person said it, so it opens an exchange. */
  human: boolean;
}

/** The last exchanges before an event in its room or thread, oldest first. The room has their ids, which links need. */
export async function lastExchanges(rooms: Rooms, { event, place }: Arrival, count: number): Promise<Line[]> {
  let lines: Line[] = [];
  for (const limit of WINDOWS) {
    const events = await recentIn(rooms, event.roomId, { limit, threadId: place.thread });
    const at = events.findIndex(({ id }) => id === event.id);
    const before = at < 0 ? events.filter(({ timestamp }) => timestamp < event.timestamp) : events.slice(0, at);
    const all = linesOf(rooms, before, place.thread);
    const opening = all.filter(({ human }) => human).at(-count);
    lines = opening ? all.slice(all.indexOf(opening)) : all;
    if (opening || events.length < limit) break;
  }
  return shortened(lines.slice(-MAX_MESSAGES));
}

/** What was said, without commands, requests for approval, how work stands, and the bot's replies to those. */
function linesOf(rooms: Rooms, events: readonly RoomEvent[], thread: string | undefined): Line[] {
  const lines = new Map<string, Line>();
  const chores = new Set<string | undefined>();
  const parentOf = (event: RoomEvent): string | undefined => relationOf(event)?.["m.in_reply_to"]?.event_id;
  // `!important` looks like a command too, but gets no reply.
  const answered = new Set(events.filter(({ sender }) => sender === rooms.client.userId).map(parentOf));
  for (const event of events) {
    const { message, said, command, place, origin } = arrivalOf(rooms, event);
    const own = event.sender === rooms.client.userId;
    if (message?.edits) {
      const original = lines.get(message.edits);
      if (original?.event.sender !== event.sender || (original.event.encrypted && !event.encrypted)) continue;
      original.text = message.text;
    } else if (place.thread === thread || event.id === thread) {
      const order = command !== undefined || wishOf({ command, said }) !== undefined;
      const marked = origin.role === "agent" && (REQUEST_MARK in event.content || STATUS_MARK in event.content);
      const typed = (order && (said.startsWith("/") || answered.has(event.id))) || TYPED_ANSWER.test(said);
      const chore = marked || said.startsWith(PEER_NOTICE) || (own ? chores.has(parentOf(event)) : typed);
      const file = message?.attachment && `(A file, not copied: ${message.attachment.name})`;
      const unreadable = event.type === "m.room.encrypted" && "ciphertext" in event.content;
      const text = unreadable ? "(The bot could not decrypt this.)" : [message?.text, file].filter(Boolean).join("\n");
      if (chore) chores.add(event.id);
      else if (text) lines.set(event.id, { event, text, human: origin.role !== "agent" && !message?.notice });
    }
  }
  return [...lines.values()];
}

/** The longest messages give way first, so that short ones stay whole. */
function shortened(lines: Line[]): Line[] {
  let [left, cap] = [TOTAL_CHARS, MESSAGE_CHARS];
  for (const [at, length] of lines
    .map(({ text }) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    cap = Math.min(MESSAGE_CHARS, Math.floor(left / (lines.length - at)));
    if (length > cap) break;
    left -= length;
  }
  return lines.map((line) =>
    line.text.length > cap ? { ...line, text: `${line.text.slice(0, cap).toWellFormed()}… (cut short)` } : line,
  );
}
