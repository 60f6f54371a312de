import { CambiumError, counted, messageOf } from "@cambium/protocol";
import { failedAs } from "../client/failure.ts";
import type { RoomInfo } from "../client/port.ts";
import type { Rooms } from "../rooms.ts";
import { bind, bindings } from "./bindings.ts";

const SPACE = "sessions_space";
const DAY_MS = 86_400_000;

export function operatorsOf(rooms: Rooms): string[] {
  return rooms.settings.operators.filter((id) => rooms.roleOf(id) === "admin");
}

const serverOf = ({ client: { userId } }: Rooms): string => userId.slice(userId.indexOf(":") + 1);

export function urlOf(rooms: Rooms, room: string): string {
  return `https://matrix.to/#/${rooms.client.latestRoom(room)}?via=${serverOf(rooms)}`;
}

/** The room that a session has had before, or else a new one. Every operator is in it or invited. */
export async function sessionRoom(rooms: Rooms, session: string): Promise<string> {
  const { client } = rooms;
  const known = bindings(rooms).find((binding) => binding.own && binding.session === session);
  const info = known && (await client.fetchRoom(client.latestRoom(known.room)));
  if (known && info) {
    await inviteMissing(rooms, info);
    return known.room;
  }
  if (known) bind(rooms, known.room, undefined);
  // A room's name and topic are never encrypted, so neither says what the work is or where.
  const room = await client.createRoom({ name: `Cambium: ${session}`, invite: operatorsOf(rooms) });
  bind(rooms, room, { room, session, own: true, at: Date.now() });
  return room;
}

async function inviteMissing(rooms: Rooms, { id: room, members }: RoomInfo): Promise<void> {
  for (const user of operatorsOf(rooms).filter((id) => !members.some((member) => member.id === id))) {
    await rooms.client
      .invite(room, user)
      .catch((error: unknown) => rooms.host.log.warn({ room, user, error: messageOf(error) }, "An invitation failed."));
  }
}

/** Puts a session's room in the one space that holds them all. */
export async function shelve(rooms: Rooms, room: string): Promise<void> {
  const { client } = rooms;
  const noted = client.note(SPACE);
  const known = typeof noted === "string" ? client.room(noted) : undefined;
  const topic = "The rooms of terminal sessions under remote control.";
  const space =
    known?.id ??
    (await client.createRoom({ name: "Cambium sessions", topic, invite: operatorsOf(rooms), space: true }));
  client.setNote(SPACE, space);
  const via = [serverOf(rooms)];
  await client.setState(space, "m.space.child", client.latestRoom(room), { via });
  await client.setState(client.latestRoom(room), "m.space.parent", space, { via, canonical: true });
  if (known) await inviteMissing(rooms, known);
}

/** Closes the sessions' rooms to which no terminal has been attached for some days, and says what it did. */
export async function cleanUp(rooms: Rooms, days: number): Promise<string> {
  const old = bindings(rooms).filter(({ own, live, at }) => own && !live && Date.now() - at >= days * DAY_MS);
  const span = counted(days, "day");
  if (old.length === 0) return `No session's room has been disconnected for ${span} or more.`;
  for (const [done, { room }] of old.entries()) {
    await close(rooms, room).catch((error: unknown) => {
      throw new CambiumError(
        "failed",
        `${done} of ${old.length} rooms were closed. ${messageOf(error)} Try again later.`,
      );
    });
  }
  const count = `${counted(old.length, "room")} that had`;
  return `Closed ${count} been disconnected for ${span} or more. The sessions are kept, and /rc gives one a new room.`;
}

async function close(rooms: Rooms, room: string): Promise<void> {
  const { client } = rooms;
  const id = client.latestRoom(room);
  const space = client.note(SPACE);
  const unlessRefused = (error: unknown): void => {
    if (!failedAs(error, "forbidden", "not_found")) throw error;
  };
  if (typeof space === "string") await client.setState(space, "m.space.child", id, {}).catch(unlessRefused);
  const info = await client.fetchRoom(id);
  // Left alone in it, each of them would have to leave by hand.
  for (const member of info?.members ?? [])
    if (member.id !== client.userId)
      await client.kick(id, member.id, "This session's room was cleaned up.").catch(unlessRefused);
  if (info) await client.leave(id);
  bind(rooms, room, undefined);
}
