import { messageOf, randomId } from "@cambium/protocol";
import type { RoomPart } from "./part.ts";
import { isAttached } from "./remote/bindings.ts";
import type { Rooms } from "./rooms.ts";

/** The configured room, or else one that holds only operators. If there is none, it is opened. */
async function operatorsRoom(rooms: Rooms): Promise<string | undefined> {
  const { client, settings } = rooms;
  if (settings.room_id) {
    const id = client.latestRoom(await client.resolveRoom(settings.room_id));
    return client.room(id) ? id : client.join(settings.room_id);
  }
  const operators = settings.operators.filter((id) => rooms.roleOf(id) === "admin");
  const known = client.rooms().find(({ id, space, joinRule, members }) => {
    const others = members.filter((member) => member.id !== client.userId);
    const theirs = others.length > 0 && others.every((member) => operators.includes(member.id));
    return (
      theirs &&
      !space &&
      joinRule === "invite" &&
      client.latestRoom(id) === id &&
      !isAttached(rooms, { room: client.firstRoom(id) })
    );
  });
  if (known || operators.length === 0) return known?.id;
  return client.createRoom({ name: "Cambium", invite: operators, direct: true });
}

/** So that a bot which was set up by its configuration alone can be reached. Once, since its operators may leave. */
export function firstRoom(rooms: Rooms): RoomPart {
  const { client, host, settings } = rooms;
  return {
    async start() {
      if (settings.operators.length === 0)
        host.log.warn({}, "matrix.operators is empty, so no invitation is accepted and nobody can give the bot work.");
      if (!settings.room_id && client.note("operators_room")) return;
      try {
        client.setNote("operators_room", await operatorsRoom(rooms));
      } catch (error) {
        host.log.warn({ error: messageOf(error) }, "The operators' room could not be opened.");
      }
    },
  };
}

export async function alert(rooms: Rooms, text: string): Promise<void> {
  const id = await operatorsRoom(rooms);
  if (!id) return rooms.host.log.warn({}, "An alert has no room to go to. Set matrix.operators or matrix.room_id.");
  await rooms.post({ room: rooms.client.firstRoom(id) }, { key: `alert:${randomId()}`, text, loud: true });
}
