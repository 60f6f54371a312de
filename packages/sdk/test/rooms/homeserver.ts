import {
  type Consumer,
  type MatrixClient,
  MatrixFailure,
  type RoomEvent,
  type RoomInfo,
  type Update,
} from "@cambium/matrix";
import type { Json, JsonObject } from "@cambium/protocol";

export const BOT = "@bot:test";

/** The client's port over arrays, for the logic of rooms. `tooling/matrix` has the real thing. */
export interface Homeserver {
  client: MatrixClient;
  events: RoomEvent[];
  media: Map<string, Uint8Array>;
  downloads: string[];
  /** Calls that change membership or state, and those to `typing` and `markRead`. */
  signals: string[];
  addRoom(members: string[], more?: Partial<RoomInfo>): RoomInfo;
  /** Both resolve once the bot has dealt with it. */
  arrive(event: Pick<RoomEvent, "roomId" | "sender" | "content"> & Partial<RoomEvent>): Promise<string>;
  update(update: Update): Promise<void>;
}

export function createHomeserver(): Homeserver {
  const rooms: RoomInfo[] = [];
  const events: RoomEvent[] = [];
  const notes = new Map<string, Json>();
  const transactions = new Map<string | undefined, string>();
  const media = new Map<string, Uint8Array>();
  const [downloads, signals]: [string[], string[]] = [[], []];
  let consume: Consumer;
  const room = (id: string): RoomInfo | undefined => rooms.find((each) => each.id === id);

  function record(given: Parameters<Homeserver["arrive"]>[0]): RoomEvent {
    const id = `$${events.length}`;
    const usual = { id, type: "m.room.message", timestamp: Date.now(), verified: false };
    const event = { ...usual, encrypted: room(given.roomId)?.encrypted ?? false, ...given };
    events.push(event);
    return event;
  }

  const addRoom: Homeserver["addRoom"] = (ids, more) => {
    const members = [BOT, ...ids].map((id) => ({
      id,
      name: id.slice(1, -5).toUpperCase(),
      membership: "join" as const,
    }));
    const usual = { name: undefined, encrypted: true, space: false, joinRule: "invite", historyVisibility: "shared" };
    const added = { ...usual, id: `!${rooms.length}:test`, members, ...more };
    rooms.push(added);
    return added;
  };

  const client: Partial<MatrixClient> = {
    userId: BOT,
    start(consumer) {
      consume = consumer;
    },
    async drain() {},
    async close() {},
    unready: () => undefined,
    now: () => Date.now(),
    room,
    rooms: () => rooms,
    fetchRoom: async (id) => room(id),
    firstRoom: (id) => id,
    latestRoom: (id) => id,
    mayExist: async () => true,
    resolveRoom: async (id) => id,
    createRoom: async ({ invite, name, space = false }) => addRoom([...invite], { name, space }).id,
    invite: async (id, user) => void signals.push(`invite ${id} ${user}`),
    kick: async (id, user) => void signals.push(`kick ${id} ${user}`),
    setState: async (id, type, key, content) => void signals.push(`${type} ${id} ${key} ${JSON.stringify(content)}`),
    join: async (id) => `${signals.push(`join ${id}`) && id}`,
    leave: async (id) => void signals.push(`leave ${id}`),
    typing: async (id, typing) => void signals.push(`typing ${id} ${typing}`),
    markRead: async (_room, id) => void signals.push(`read ${id}`),
    async send(roomId, type, content, options) {
      const id = transactions.get(options?.transactionId) ?? record({ roomId, type, content, sender: BOT }).id;
      transactions.set(options?.transactionId, id);
      return id;
    },
    event: async (_room, id) => events.find((event) => event.id === id),
    recent: async (id, { limit, threadId }) =>
      events
        .filter(({ roomId, type }) => roomId === id && type.match(/^m\.room\.(message|encrypted)$/))
        .filter((event) => !threadId || [event.id, Object(event.content["m.relates_to"]).event_id].includes(threadId))
        .slice(-limit),
    async upload(_room, bytes) {
      const url = `mxc://test/${media.size}`;
      media.set(url, bytes);
      return { url };
    },
    async download({ url }: JsonObject, { maxBytes }) {
      downloads.push(`${url}`);
      const bytes = media.get(`${url}`);
      if (!bytes) throw new MatrixFailure("not_found", "The homeserver has no such file.");
      if (bytes.length > maxBytes) throw new MatrixFailure("too_large", "The file is too large.");
      return bytes;
    },
    notes: (prefix) => [...notes].filter(([key]) => key.startsWith(prefix)),
    note: (key) => notes.get(key),
    setNote: (key, value) => void (value === undefined ? notes.delete(key) : notes.set(key, structuredClone(value))),
  };

  return {
    ...{ client: client as MatrixClient, events, media, downloads, signals, addRoom },
    update: (update) => consume(update),
    async arrive(given) {
      const event = record(given);
      await consume({ kind: "event", event });
      return event.id;
    },
  };
}
