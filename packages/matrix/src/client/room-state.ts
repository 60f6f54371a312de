import { isJsonObject, type Json, type JsonObject } from "@cambium/protocol";
import type { Database } from "./database.ts";
import type { Member, RoomInfo } from "./port.ts";
import type { WireEvent } from "./wire.ts";

export interface RoomState extends Omit<RoomInfo, "encrypted"> {
  joined: boolean;
  /** The content of the first `m.room.encryption`. A later one can neither weaken nor remove it. */
  encryption?: JsonObject;
  predecessor?: string | undefined;
  successor?: string | undefined;
}

/** What the account knows of its rooms, kept so that a restart needs no full sync. */
export interface RoomStates {
  get(roomId: string): RoomState | undefined;
  joined(): RoomState[];
  /** Applies state events to a room that the account is in. */
  update(roomId: string, events: readonly WireEvent[]): RoomState;
  leave(roomId: string): void;
  first(roomId: string): string;
  latest(roomId: string): string;
}

export function openRoomStates(db: Database): RoomStates {
  const states = new Map(db.list<RoomState>("room:"));

  function save(state: RoomState): RoomState {
    db.set(`room:${state.id}`, state);
    states.set(state.id, state);
    return state;
  }

  /** An upgrade counts when both rooms name each other and it does not shed encryption. */
  function linked(from: RoomState | undefined, to: RoomState | undefined): boolean {
    if (!from || !to) return false;
    return from.successor === to.id && to.predecessor === from.id && (!from.encryption || Boolean(to.encryption));
  }

  function walk(roomId: string, step: (state: RoomState) => RoomState | undefined): string {
    const seen = new Set<string>();
    for (let state = states.get(roomId); state && !seen.has(state.id); state = step(state)) seen.add(state.id);
    return [...seen].at(-1) ?? roomId;
  }

  return {
    get: (roomId) => states.get(roomId),
    joined: () => [...states.values()].filter((state) => state.joined),
    update(roomId, events) {
      const known = states.get(roomId);
      if (known?.joined && events.every((event) => event.state_key === undefined)) return known;
      return save(stateAfter(known?.joined ? known : emptyRoom(roomId, known), events));
    },
    leave(roomId) {
      const known = states.get(roomId);
      if (known) save({ ...known, joined: false, members: [] });
    },
    first: (roomId) =>
      walk(roomId, (state) => {
        const earlier = states.get(state.predecessor ?? "");
        return linked(earlier, state) ? earlier : undefined;
      }),
    latest: (roomId) =>
      walk(roomId, (state) => {
        const later = states.get(state.successor ?? "");
        return linked(state, later) ? later : undefined;
      }),
  };
}

export function emptyRoom(id: string, earlier?: RoomState): RoomState {
  const defaults = { name: undefined, space: false, joinRule: "invite", historyVisibility: "shared" };
  return { id, ...defaults, ...earlier, joined: true, members: [] };
}

export function stateAfter(before: RoomState, events: readonly WireEvent[]): RoomState {
  const state = { ...before };
  const members = new Map(before.members.map((member) => [member.id, member]));
  for (const { type, state_key: key, content } of events) {
    if (type === "m.room.member" && key) {
      const member = memberOf(key, content);
      if (member) members.set(key, member);
      else members.delete(key);
    } else if (key === "") Object.assign(state, changeOf(state, type, content));
  }
  return { ...state, members: [...members.values()] };
}

function memberOf(id: string, { membership, displayname }: JsonObject): Member | undefined {
  if (membership !== "join" && membership !== "invite") return undefined;
  return { id, membership, name: textOf(displayname) ?? id };
}

function changeOf(state: RoomState, type: string, content: JsonObject): Partial<RoomState> {
  switch (type) {
    case "m.room.create":
      return {
        space: content.type === "m.space",
        predecessor: isJsonObject(content.predecessor) ? textOf(content.predecessor.room_id) : undefined,
      };
    case "m.room.name":
      return { name: textOf(content.name) };
    case "m.room.join_rules":
      return { joinRule: textOf(content.join_rule) ?? "invite" };
    case "m.room.history_visibility":
      return { historyVisibility: textOf(content.history_visibility) ?? "shared" };
    case "m.room.encryption":
      return { encryption: state.encryption ?? content };
    case "m.room.tombstone":
      return { successor: textOf(content.replacement_room) };
    default:
      return {};
  }
}

function textOf(value: Json | undefined): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function infoOf({ id, name, encryption, space, joinRule, historyVisibility, members }: RoomState): RoomInfo {
  return { id, name, encrypted: encryption !== undefined, space, joinRule, historyVisibility, members };
}
