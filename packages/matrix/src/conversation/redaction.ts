import { type Change, type Label, type Message, type SessionContext, textOf } from "@cambium/protocol";
import type { RoomPart } from "../part.ts";
import { chatOf, type Place, placeOfKey } from "../place.ts";
import type { Rooms } from "../rooms.ts";
import { tagOf, tagsIn, withoutElements } from "./transcript.ts";

const REMEMBERED = 2000;
const DELETED_ANSWER = "(This answer was deleted from the room.)";

/**
 * Takes redacted messages out of the prompt, with every quotation of them. A redaction does not say which thread its
 * target was in, so the room remembers it and each conversation looks for itself.
 */
export function redactions(rooms: Rooms): RoomPart {
  const { client, host } = rooms;
  const open = new Set<SessionContext>();
  const tags = new WeakMap<Message, string[]>();
  /** The latest of the bot's own redacted posts that a session has been searched for. */
  const searched = new WeakMap<SessionContext, string | undefined>();
  const listed = (key: string): string[] => (client.note(key) as string[] | undefined) ?? [];
  const add = (key: string, item: string): void =>
    client.setNote(key, [...new Set([...listed(key), item])].slice(-REMEMBERED));

  function theirs({ room }: Place, { state }: SessionContext): Change[] {
    const gone = new Set(listed(`redacted:${room}`));
    return (gone.size === 0 ? [] : state.messages).flatMap((message): Change[] => {
      if (message.role !== "user") return [];
      if (!tags.has(message)) tags.set(message, tagsIn(textOf(message.content)));
      if (!tags.get(message)?.some((tag) => gone.has(tag))) return [];
      const whole = textOf(message.content);
      const text = message.source === "note" ? whole.replace(/^<note id="\w+">\n|\n<\/note>$/g, "") : whole;
      return [{ targets: [message.label], as: { kind: "text", text: withoutElements(text, gone) } }];
    });
  }

  /** An answer is posted under the id of its turn's end, so the outbox knows which event it became. */
  async function ours(place: Place, session: SessionContext): Promise<Change[]> {
    const gone = listed(`redacted_own:${place.room}`);
    if (searched.get(session) === gone.at(-1)) return [];
    searched.set(session, gone.at(-1));
    const labels = new Set<Label | undefined>();
    let last: Label | undefined;
    for await (const entry of session.history(["turn_start", "reply", "turn_end"])) {
      if (entry.type !== "turn_end") last = entry.type === "reply" ? entry.label : undefined;
      else if (gone.includes((await host.receipt(chatOf(place), entry.id)) ?? "")) labels.add(last);
    }
    return session.state.messages
      .filter(
        (message) =>
          message.role === "assistant" && labels.has(message.label) && textOf(message.blocks) !== DELETED_ANSWER,
      )
      .map(({ label }) => ({ targets: [label], as: { kind: "text", text: DELETED_ANSWER } }));
  }

  async function sweep(session: SessionContext): Promise<void> {
    const place = placeOfKey(session.info.key);
    const changes = place ? [...(await ours(place, session)), ...theirs(place, session)] : [];
    if (changes.length > 0) await session.append([{ type: "edit", reason: "redaction", changes }]);
  }

  return {
    async claim({ event: { redacts, roomId }, place: { room } }) {
      if (!redacts) return false;
      add(`redacted:${room}`, tagOf(redacts));
      const target = await rooms.lookUp(roomId, redacts);
      if (target?.sender === client.userId) add(`redacted_own:${room}`, redacts);
      // At once where it can, so that no summary is made of what has been taken back.
      for (const session of open)
        if (!session.state.turn && placeOfKey(session.info.key)?.room === room) await sweep(session);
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
