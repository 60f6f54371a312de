import type { Update } from "./client/port.ts";
import { threadOf } from "./message.ts";
import type { Rooms } from "./rooms.ts";

/** At most one notice about undecryptable messages for each room and sender in this time. */
const UNREADABLE_MS = 600_000;

/** Tells the sender of a message that will not run why, so that they do not wait for an answer. */
export async function explainUnheard(
  rooms: Rooms,
  update: Update & { kind: "undecryptable" | "early" },
): Promise<void> {
  const { event } = update;
  const place = { room: rooms.client.firstRoom(event.roomId), thread: threadOf(event) };
  const role = rooms.roleOf(event.sender);
  if (update.kind === "undecryptable" && role !== "agent") {
    const text = `I could not decrypt a message from \`${event.sender}\`, and will read it if its key arrives: ${update.reason}.`;
    const key = `undecryptable:${event.sender}:${Math.floor(event.timestamp / UNREADABLE_MS)}`;
    await rooms.post(place, { key, text, replyTo: event.id });
  }
  // Element makes a direct room only as its first message is sent, so that message races the invitation.
  if (update.kind === "early" && role === "admin" && rooms.isTwosome(place.room)) {
    const text = "I have only just joined, and never act on what was said before. Please send that again.";
    await rooms.post(place, { key: `early:${event.id}`, text, replyTo: event.id, loud: true });
  }
}
