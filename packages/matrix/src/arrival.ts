import type { Origin } from "@cambium/protocol";
import type { RoomEvent } from "./client/port.ts";
import { type Mention, mentionOf } from "./conversation/addressing.ts";
import { admitTurn } from "./conversation/turn-cap.ts";
import { type RoomMessage, readMessage, threadOf } from "./message.ts";
import { MATRIX, type Place } from "./place.ts";
import { BOT_MARK } from "./posts/content.ts";
import type { Rooms } from "./rooms.ts";

/** Someone else's event, read once for all handlers. */
export interface Arrival {
  event: RoomEvent;
  place: Place;
  /** Has the role of a guest if the event is `exposed`. */
  origin: Origin;
  /** It came in plain text although the room is encrypted, so the homeserver could have written it. */
  exposed: boolean;
  message: RoomMessage | undefined;
  /** Whom it names: the bot, only others, or nobody. */
  mention: Mention;
  /** The message's text without a leading mention of the bot. */
  said: string;
  /** Set for a line that starts with `/` or `!`, unless it is for someone else. `line` has the slash. */
  command: { name: string; args: string; line: string } | undefined;
}

export function arrivalOf(rooms: Rooms, event: RoomEvent): Arrival {
  const { client } = rooms;
  const info = client.room(event.roomId);
  const exposed = !event.encrypted && (info?.encrypted ?? true);
  if (event.content[BOT_MARK] === event.sender && !exposed) rooms.markBot(event.sender);
  const role = rooms.roleOf(event.sender);
  const message = readMessage(event);
  const name = info?.members.find(({ id }) => id === client.userId)?.name;
  const { mention, said } = mentionOf(message, { id: client.userId, name }, info?.members);
  const typed = message && !message.notice && !message.edits && !message.attachment && mention !== "others";
  const line = said.replace(/^!/, "/");
  const parsed = typed ? rooms.parseCommand(line) : undefined;
  return {
    event,
    place: { room: client.firstRoom(event.roomId), thread: threadOf(event) },
    origin: {
      door: MATRIX,
      sender: event.sender,
      role: exposed && role === "admin" ? "normal" : role,
      replyTo: event.id,
    },
    ...{ exposed, message, mention, said },
    command: parsed && { ...parsed, line },
  };
}

/** Answers an event with a notice, once however often the event is handled. */
export function reply(rooms: Rooms, { place, event }: Pick<Arrival, "place" | "event">, text: string): Promise<void> {
  return rooms.post(place, { key: `reply:${event.id}`, text, replyTo: event.id });
}

/** Says why an event carries no operator's authority. Bots get no answer, so that no loop can start here. */
export async function refuse(rooms: Rooms, arrival: Arrival, action: string): Promise<void> {
  const role = rooms.roleOf(arrival.event.sender);
  if (role === "agent" || admitTurn(rooms, arrival) !== "admitted") return;
  const why =
    role === "admin" && arrival.exposed
      ? "That was not encrypted, although this room is, so it has no effect."
      : `Only an operator who is in this room can ${action}.`;
  await reply(rooms, arrival, why);
}
