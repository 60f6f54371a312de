import { type Chat, chatKey, type JsonObject, type Outbound } from "@cambium/protocol";

export const MATRIX = "matrix";

/** Where a conversation is held: a room's main timeline, or one thread of it. */
export interface Place {
  /** The first room in its line of upgrades, so that a conversation outlasts them. */
  room: string;
  /** The id of the thread's root. */
  thread?: string | undefined;
  /** For a sidebar: what is posted there is delivered only while the room is private to this operator. */
  privateTo?: string | undefined;
}

export function chatOf({ room, thread }: Place): Chat {
  return { channel: MATRIX, id: thread ? `${room}#${thread}` : room };
}

/** The fields of an outbound that take it to a place, along with any other `data` for the channel. */
export function addressOf(place: Place, data: JsonObject = {}): Pick<Outbound, "chat" | "data"> {
  return { chat: chatOf(place), data: { ...data, ...(place.privateTo && { privateTo: place.privateTo }) } };
}

/** The key of the place's session. */
export function keyOf(place: Place): string {
  return chatKey(chatOf(place));
}

export function placeOf({ id }: Pick<Chat, "id">): Place {
  const at = id.indexOf("#$");
  return at < 0 ? { room: id } : { room: id.slice(0, at), thread: id.slice(at + 1) };
}

/** `undefined` for the session of another door. */
export function placeOfKey(key: string | null | undefined): Place | undefined {
  return key?.startsWith(`${MATRIX}:`) ? placeOf({ id: key.slice(MATRIX.length + 1) }) : undefined;
}
