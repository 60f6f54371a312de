import type { RoomEvent } from "./client/port.ts";
import type { Rooms } from "./rooms.ts";

/** The last messages, oldest first. A main timeline goes on from the rooms that were upgraded to this one. A thread stays in its own. */
export async function recentIn(
  { client }: Rooms,
  room: string,
  which: { limit: number; threadId?: string },
): Promise<RoomEvent[]> {
  const events = await client.recent(room, which);
  if (which.threadId || events.length >= which.limit) return events;
  const earlier = client.rooms().filter(({ id }) => id !== room && client.latestRoom(id) === room);
  const older = await Promise.all(earlier.map(({ id }) => client.recent(id, { limit: which.limit - events.length })));
  return [...older.flat().sort((a, b) => a.timestamp - b.timestamp), ...events].slice(-which.limit);
}
