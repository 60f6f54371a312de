import { type Change, type Message, type SessionContext, textOf } from "@cambium/protocol";
import type { RoomPart } from "../part.ts";
import { placeOfKey } from "../place.ts";
import type { Rooms } from "../rooms.ts";
import { tagOf, tagsIn, withoutElements } from "./transcript.ts";

const REMEMBERED = 2000;

/**
 * Takes redacted messages out of the prompt, with every quotation of them. A redaction does not say which thread its
 * target was in, so the room remembers it and each conversation looks for itself.
 */
export function redactions(rooms: Rooms): RoomPart {
  const { client } = rooms;
  const open = new Set<SessionContext>();
  const tags = new WeakMap<Message, string[]>();
  const redactedIn = (room: string): string[] => (client.note(`redacted:${room}`) as string[] | undefined) ?? [];

  async function sweep(session: SessionContext): Promise<void> {
    const room = placeOfKey(session.info.key)?.room;
    const gone = new Set(room ? redactedIn(room) : []);
    if (gone.size === 0) return;
    const changes = session.state.messages.flatMap((message): Change[] => {
      if (message.role !== "user") return [];
      if (!tags.has(message)) tags.set(message, tagsIn(textOf(message.content)));
      if (!tags.get(message)?.some((tag) => gone.has(tag))) return [];
      const whole = textOf(message.content);
      const text = message.source === "note" ? whole.replace(/^<note id="\w+">\n|\n<\/note>$/g, "") : whole;
      return [{ targets: [message.label], as: { kind: "text", text: withoutElements(text, gone) } }];
    });
    if (changes.length > 0) await session.append([{ type: "edit", reason: "redaction", changes }]);
  }

  return {
    async claim({ event, place }) {
      if (!event.redacts) return false;
      const all = new Set([...redactedIn(place.room), tagOf(event.redacts)]);
      client.setNote(`redacted:${place.room}`, [...all].slice(-REMEMBERED));
      // At once where it can, so that no summary is made of what has been taken back.
      for (const session of open)
        if (!session.state.turn && placeOfKey(session.info.key)?.room === place.room) await sweep(session);
      return true;
    },
    async opened(_place, session) {
      open.add(session);
      await sweep(session);
    },
    beforeRequest: sweep,
    closed: (session) => void open.delete(session),
  };
}
