import type { RoomPart } from "../part.ts";
import { keyOf } from "../place.ts";
import type { Rooms } from "../rooms.ts";

/** One receipt serves for a burst of messages, and does not compete with a quick answer for the homeserver. */
const DELAY_MS = 500;

export function readReceipts({ client }: Rooms): RoomPart {
  const due = new Map<string, NodeJS.Timeout>();
  return {
    async claim({ event, message, place }) {
      if (!message || message.edits) return false;
      const key = keyOf(place);
      function mark(): void {
        due.delete(key);
        void client.markRead(event.roomId, event.id, place.thread);
      }
      clearTimeout(due.get(key));
      due.set(key, setTimeout(mark, DELAY_MS));
      return false;
    },
    stop() {
      for (const timer of due.values()) clearTimeout(timer);
    },
  };
}
