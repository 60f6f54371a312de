import type { JsonObject } from "@cambium/protocol";
import type { Device } from "./device.ts";
import { failedAs, MatrixFailure } from "./failure.ts";
import { fetchState } from "./history.ts";
import type { MatrixClient, NewRoom, RoomInfo } from "./port.ts";
import { emptyRoom, infoOf, type RoomStates, stateAfter } from "./room-state.ts";
import { path } from "./wire.ts";

export interface Membership
  extends Pick<MatrixClient, "fetchRoom" | "resolveRoom" | "createRoom" | "leave" | "invite" | "kick" | "setState"> {
  /** `via` is a server that is in the room. */
  join(idOrAlias: string, via?: string): Promise<string>;
  /** Whether a room is encrypted at this moment, whatever the last sync said. */
  isEncrypted(roomId: string): Promise<boolean>;
}

export function createMembership(userId: string, rooms: RoomStates, device: () => Promise<Device>): Membership {
  const request: Device["request"] = async (...args) => (await device()).request(...args);

  async function fetchRoom(roomId: string): Promise<RoomInfo | undefined> {
    const events = await fetchState(await device(), roomId);
    const state = stateAfter(emptyRoom(roomId, rooms.get(roomId)), events);
    if (!state.members.some(({ id, membership }) => id === userId && membership === "join")) return undefined;
    // Once the sync reports the room, what it says may be newer than this.
    if (!rooms.get(roomId)?.joined) rooms.update(roomId, events);
    return infoOf(state);
  }

  async function isEncrypted(roomId: string): Promise<boolean> {
    if (!rooms.get(roomId)?.joined && !(await fetchRoom(roomId))) {
      throw new MatrixFailure("forbidden", `${userId} is not in ${roomId}.`);
    }
    if (rooms.get(roomId)?.encryption) return true;
    try {
      const type = "m.room.encryption";
      const content = await request("GET", path`/rooms/${roomId}/state/${type}/`);
      assume(roomId, type, "", content);
      return true;
    } catch (error) {
      if (failedAs(error, "not_found")) return false;
      throw error;
    }
  }

  /** The next message must not have to wait for the sync to learn who can read it. */
  function assume(roomId: string, type: string, state_key: string, content: JsonObject): void {
    if (!rooms.get(roomId)?.joined) return;
    rooms.update(roomId, [{ type, state_key, content, sender: userId, event_id: "", origin_server_ts: 0 }]);
  }

  function assumeInvited(roomId: string, user: string): void {
    const known = rooms.get(roomId)?.members.some(({ id }) => id === user);
    if (!known) assume(roomId, "m.room.member", user, { membership: "invite" });
  }

  async function createRoom({ name, topic, invite, direct, space }: NewRoom): Promise<string> {
    const encrypted = (await device()).encryption !== undefined && !space;
    const encryption = { type: "m.room.encryption", state_key: "", content: { algorithm: "m.megolm.v1.aes-sha2" } };
    // The homeserver sets the initial state before it sends the invitations.
    const { room_id } = await request("POST", "/createRoom", {
      body: {
        name,
        topic,
        invite,
        is_direct: direct,
        preset: direct ? "trusted_private_chat" : "private_chat",
        creation_content: space ? { type: "m.space" } : {},
        initial_state: encrypted ? [encryption] : [],
      },
    });
    await fetchRoom(String(room_id));
    // The sync may have reported the room while it was still being made.
    for (const user of invite) assumeInvited(String(room_id), user);
    return String(room_id);
  }

  return {
    fetchRoom,
    isEncrypted,
    createRoom,
    async resolveRoom(idOrAlias) {
      if (!idOrAlias.startsWith("#")) return idOrAlias;
      return String((await request("GET", path`/directory/room/${idOrAlias}`)).room_id);
    },
    async join(idOrAlias, via) {
      const { room_id } = await request("POST", path`/join/${idOrAlias}`, { query: { via, server_name: via } });
      await fetchRoom(String(room_id));
      return String(room_id);
    },
    leave: async (roomId) => void (await request("POST", path`/rooms/${roomId}/leave`)),
    async invite(roomId, user_id) {
      await request("POST", path`/rooms/${roomId}/invite`, { body: { user_id } });
      assumeInvited(roomId, user_id);
    },
    async kick(roomId, user_id, reason) {
      await request("POST", path`/rooms/${roomId}/kick`, { body: { user_id, reason } });
      assume(roomId, "m.room.member", user_id, { membership: "leave" });
    },
    async setState(roomId, type, stateKey, body) {
      await request("PUT", path`/rooms/${roomId}/state/${type}/${stateKey}`, { body });
    },
  };
}
