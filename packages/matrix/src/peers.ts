import { CambiumError, PEER_NOTICE, type PeerTransport } from "@cambium/protocol";
import type { Arrival } from "./arrival.ts";
import { admitTurn } from "./conversation/turn-cap.ts";
import type { RoomPart } from "./part.ts";
import { chatOf, MATRIX } from "./place.ts";
import { isAttached } from "./remote/bindings.ts";
import type { Rooms } from "./rooms.ts";

/** Carries the notices by which bots delegate to each other, and keeps them from every conversation. */
export function peerNotices(rooms: Rooms): RoomPart {
  const { peers } = rooms;
  return {
    start: () => peers.start(transportOf(rooms)),
    stop: peers.stop,
    async claim(arrival) {
      const { event, place } = arrival;
      const { body: text } = event.content;
      if (event.type !== "m.room.message" || typeof text !== "string" || !text.startsWith(PEER_NOTICE)) return false;
      await peers.take({
        id: event.id,
        from: { transport: MATRIX, channel: place.room, bot: event.sender },
        text,
        thread: place.thread ?? event.id,
        doubt: doubtOf(rooms, arrival),
        mayAnswer: () => admitTurn(rooms, arrival) === "admitted",
      });
      return true;
    },
  };
}

function doubtOf({ client }: Rooms, { event, exposed }: Arrival): string | undefined {
  if (exposed) return "It was not encrypted, although the room is.";
  if (!event.encrypted || event.verified) return undefined;
  return `Its sender is unverified: ${client.userId} needs the master key of ${event.sender} in matrix.trusted_keys, and that bot's device must be cross-signed.`;
}

function transportOf(rooms: Rooms): PeerTransport {
  const { client, host, settings } = rooms;
  return {
    self: client.userId,
    async reach(bot, channel) {
      const info = client.room(client.latestRoom(await client.resolveRoom(channel)));
      if (!info) throw new CambiumError("config", `This bot is not in ${channel}. An operator can invite it.`);
      if (!info.members.some(({ id, membership }) => id === bot && membership === "join"))
        throw new CambiumError("config", `${bot} is not in ${channel}. One of its operators can invite it.`);
      if (info.encrypted && !settings.trusted_keys?.[bot]) {
        const advice = "Put the master_key that it logs at its start in matrix.trusted_keys.";
        throw new CambiumError("config", `${bot} is unverified, so its answers would be rejected. ${advice}`);
      }
      return { transport: MATRIX, channel: client.firstRoom(info.id), bot };
    },
    async send({ channel: room, bot }, { key, text, thread, follows, session }) {
      const root = thread ?? (follows === undefined ? undefined : await host.receipt(chatOf({ room }), follows));
      // A post's own text is treated as Markdown and may be split. Here it only names the post among dead letters.
      const post = { key, session, text: text.slice(0, text.indexOf("]") + 1), html: "", fields: { body: text } };
      await rooms.post({ room, thread: root }, { ...post, mentions: [bot] });
    },
    now: () => client.now(),
    online: () => client.unready() === undefined,
    async withConversation(room, work) {
      if (isAttached(rooms, { room }))
        throw new CambiumError("failed", "The room belongs to a terminal's session, so it takes no jobs.");
      return host.withSession(chatOf({ room }), work);
    },
    note: (key) => client.note(key),
    notes: (prefix) => client.notes(prefix),
    setNote: (key, value) => client.setNote(key, value),
  };
}
