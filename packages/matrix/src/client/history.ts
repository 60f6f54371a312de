import type { Device, RequestOptions } from "./device.ts";
import { type Decryption, isCiphertext } from "./encryption.ts";
import { failedAs } from "./failure.ts";
import type { RoomEvent } from "./port.ts";
import { ENCRYPTED, Page, path, plainEvent, WireEvent, WireEvents } from "./wire.ts";

/** A room's events from the newest back, fetched as they are needed. */
export function eventsBack(device: Device, roomId: string, options: RequestOptions): AsyncGenerator<WireEvent> {
  return pages(device, path`/rooms/${roomId}/messages`, options);
}

async function* pages(device: Device, resource: string, options: RequestOptions): AsyncGenerator<WireEvent> {
  const query: RequestOptions["query"] = { dir: "b", limit: 100, ...options.query };
  for (;;) {
    const page = Page.parse(await device.request("GET", resource, { ...options, query }));
    yield* page.chunk;
    const next = page.end ?? page.next_batch;
    if (!next || next === query.from) return;
    query.from = next;
  }
}

export async function readEvent({ encryption }: Device, roomId: string, event: WireEvent): Promise<Decryption> {
  const plain = plainEvent(roomId, event);
  if (!isCiphertext(event)) return { event: plain };
  return encryption?.decrypt(roomId, event) ?? { event: plain, failure: "the bot's matrix.e2ee setting is off" };
}

export async function fetchEvent(device: Device, roomId: string, eventId: string): Promise<RoomEvent | undefined> {
  try {
    const event = WireEvent.safeParse(await device.request("GET", path`/rooms/${roomId}/event/${eventId}`)).data;
    return event && (await readEvent(device, roomId, event)).event;
  } catch (error) {
    if (failedAs(error, "not_found", "forbidden", "invalid")) return undefined;
    throw error;
  }
}

/** A room's state as the homeserver has it now, or nothing if the account may not read it. */
export async function fetchState(device: Device, roomId: string, signal?: AbortSignal): Promise<WireEvent[]> {
  try {
    return WireEvents.parse(await device.request("GET", path`/rooms/${roomId}/state`, { signal }));
  } catch (error) {
    if (failedAs(error, "forbidden", "not_found")) return [];
    throw error;
  }
}

export async function recentMessages(
  device: Device,
  roomId: string,
  { limit, threadId }: { limit: number; threadId?: string },
): Promise<RoomEvent[]> {
  const filter = JSON.stringify({ types: ["m.room.message", ENCRYPTED] });
  const events = threadId
    ? pages(device, path`/rooms/${roomId}/relations/${threadId}/m.thread`, { version: "v1" })
    : eventsBack(device, roomId, { query: { filter } });
  const messages: RoomEvent[] = [];
  for await (const wire of events) {
    if (messages.length >= limit) break;
    const { event } = await readEvent(device, roomId, wire);
    if (event.type === "m.room.message" || event.type === ENCRYPTED) messages.push(event);
  }
  const root = threadId && (await fetchEvent(device, roomId, threadId));
  return [...(root ? [root] : []), ...messages.reverse()];
}
