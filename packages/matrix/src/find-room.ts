import { basename } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { keyOf, type Place, placeOfKey } from "./place.ts";
import type { Rooms } from "./rooms.ts";

/** A joined room by its id, alias, name or project directory. A session's key names its own place. */
export async function findRoom({ client, journal }: Rooms, given: string): Promise<Place> {
  const keyed = placeOfKey(given);
  if (keyed) return keyed;
  const wanted = given.trim().replace(/(?<=.)\/+$/, "");
  const id = /^[!#]\S+$/.test(wanted) ? await client.resolveRoom(wanted).catch(() => undefined) : undefined;
  if (id && client.room(client.latestRoom(id))) return { room: client.firstRoom(id) };
  const matches: string[] = [];
  for (const { id: each, name, space } of client.rooms()) {
    if (space || client.latestRoom(each) !== each) continue;
    const room = client.firstRoom(each);
    const cwd = (await journal.find(keyOf({ room })))?.cwd;
    const named = name?.toLowerCase() === wanted.toLowerCase();
    if (named || (cwd !== undefined && [cwd, basename(cwd)].includes(wanted))) matches.push(room);
  }
  const [room, second] = matches;
  if (room && !second) return { room };
  const problem = room
    ? `Several rooms match "${wanted}". Give one of these ids: ${matches.join(", ")}`
    : `The bot is in no room with the name, id or project directory "${wanted}".`;
  throw new CambiumError("not_found", problem);
}
