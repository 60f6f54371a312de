import type { ChannelHost, Role } from "@cambium/protocol";
import { failedAs } from "./client/failure.ts";
import type { MatrixClient, Member, RoomEvent } from "./client/port.ts";
import type { MatrixOptions } from "./options.ts";
import { addressOf, type Place } from "./place.ts";
import type { Style } from "./posts/content.ts";

export interface RoomPost extends Style {
  /** Posting a key and revision to a place again does nothing. */
  key: string;
  revision?: number;
  /** Markdown. */
  text: string;
  /** The id of the event that it answers. */
  replyTo?: string;
  /** The session and the `turn_start` entry that it stems from, for the audit. */
  session?: string;
  turn?: string;
}

/** The bot's rooms and the people in them, for every part of the channel. A room is named as in `Place`. */
export interface Rooms extends MatrixOptions {
  client: MatrixClient;
  host: ChannelHost;
  /** A bot is an `agent` even if it is listed as an operator. */
  roleOf(user: string): Role;
  /** Remembers that an account has shown itself to be a bot. */
  markBot(user: string): void;
  /** Those who have joined, without the bot itself. */
  others(room: string): Member[];
  /** Whether the bot is alone with one person. */
  isTwosome(room: string): boolean;
  /** Asks the homeserver, since authority must not rest on a sync that is behind. */
  hasOperator(room: string, user: string): Promise<boolean>;
  /** `undefined` if the event is out of the bot's sight. It rejects only where another try may help. */
  lookUp(roomId: string, eventId: string | undefined): Promise<RoomEvent | undefined>;
  /** Through the outbox: on disk once this resolves, and delivered once. */
  post(place: Place, post: RoomPost): Promise<void>;
}

export function openRooms(options: MatrixOptions, client: MatrixClient, host: ChannelHost): Rooms {
  const { operators, delegates = {}, delegators } = options.settings;
  const peers = [...Object.values(delegates), ...delegators].map((peer) =>
    typeof peer === "string" ? peer : peer.bot,
  );
  const bots = [...options.settings.bots, ...peers];

  function roleOf(user: string): Role {
    if (user === client.userId || bots.includes(user) || client.note(`bot:${user}`)) return "agent";
    return operators.includes(user) ? "admin" : "normal";
  }

  function others(room: string): Member[] {
    const members = client.room(client.latestRoom(room))?.members ?? [];
    return members.filter(({ id, membership }) => membership === "join" && id !== client.userId);
  }

  return {
    ...options,
    client,
    host,
    roleOf,
    others,
    markBot(user) {
      if (roleOf(user) !== "agent") client.setNote(`bot:${user}`, true);
    },
    isTwosome(room) {
      const [first, second] = others(room);
      return first !== undefined && !second && roleOf(first.id) !== "agent";
    },
    async hasOperator(room, user) {
      if (roleOf(user) !== "admin") return false;
      const info = await client.fetchRoom(client.latestRoom(room));
      return info?.members.some(({ id, membership }) => id === user && membership === "join") ?? false;
    },
    async lookUp(roomId, eventId) {
      try {
        return eventId === undefined ? undefined : await client.event(roomId, eventId);
      } catch (error) {
        if (failedAs(error, "unavailable", "auth")) throw error;
        return undefined;
      }
    },
    post: (place, { key, revision, text, replyTo, session, turn, ...style }) =>
      host.post({ ...addressOf(place, style), key, revision, kind: "notice", text, replyTo, session, turn }),
  };
}
