import { CambiumError } from "@cambium/protocol";
import { failedAs } from "../client/failure.ts";
import type { RoomInfo } from "../client/port.ts";
import { bindingOf } from "../remote/bindings.ts";
import type { Rooms } from "../rooms.ts";

/** Why a room is not private to an operator, in words that name nobody, since a shared room may read them. */
export function flawOf(rooms: Rooms, info: RoomInfo | undefined, operator: string): string | undefined {
  const { client } = rooms;
  if (!info || info.space) return "the bot is not in it";
  if (rooms.roleOf(operator) !== "admin") return "its owner is no longer an operator";
  if (info.joinRule !== "invite") return "it is not invite-only";
  if (info.historyVisibility === "world_readable") return "anyone can read its history";
  // Whoever is invited can join at any moment, and is already sent the room's keys.
  if (info.members.some(({ id }) => id !== operator && id !== client.userId))
    return "someone else is in it or invited to it";
  if (info.members.filter(({ membership }) => membership === "join").length < 2)
    return "the operator and the bot have not both joined it";
  const binding = bindingOf(rooms, { room: client.firstRoom(info.id) });
  if (binding) return binding.own ? "it is the room of a terminal's session" : "a terminal is attached to it";
  return undefined;
}

/** The same by the homeserver's word, since the last sync may be behind. */
export async function currentFlawOf(rooms: Rooms, room: string, operator: string): Promise<string | undefined> {
  return flawOf(rooms, await rooms.client.fetchRoom(rooms.client.latestRoom(room)), operator);
}

/** The room that is set for an operator, private or not. If none is, the one that they already share with the bot. */
export async function privateRoomOf(rooms: Rooms, operator: string): Promise<string> {
  const { client, settings } = rooms;
  const named = settings.private_rooms?.[operator] ?? settings.sidebar_room ?? settings.room_id;
  if (named) {
    const id = await client.resolveRoom(named).catch((error: unknown) => {
      if (!failedAs(error, "not_found", "invalid", "forbidden")) throw error;
      throw new CambiumError("config", "The private room that is configured for you does not exist.");
    });
    return client.firstRoom(id);
  }
  const fitting = client
    .rooms()
    .filter((info) => client.latestRoom(info.id) === info.id && !flawOf(rooms, info, operator))
    .map(({ id }) => client.firstRoom(id));
  const opened = client.firstRoom(`${client.note("operators_room")}`);
  if (fitting.includes(opened)) return opened;
  const [only, second] = fitting;
  if (only && !second) return only;
  throw new CambiumError(
    "config",
    only
      ? "You have several private rooms with the bot. Name one in `matrix.private_rooms`."
      : "You have no private room with the bot. Invite it to an invite-only room with nobody else in it.",
  );
}
