import { isJsonObject, type JsonObject } from "@cambium/protocol";
import { z } from "zod";
import type { RoomEvent } from "./port.ts";

const Content = z.custom<JsonObject>(isJsonObject);

export const WireEvent = z.object({
  type: z.string(),
  sender: z.string(),
  content: Content,
  // The state that comes with an invitation has neither.
  event_id: z.string().default(""),
  origin_server_ts: z.number().default(0),
  state_key: z.string().optional(),
  redacts: z.string().optional().catch(undefined),
  unsigned: z.object({ prev_content: Content.optional() }).optional().catch(undefined),
});
export type WireEvent = z.infer<typeof WireEvent>;

/** Anyone on any server can write an event, so a malformed one is dropped rather than stopping the sync. */
export const WireEvents = z
  .array(z.unknown())
  .default([])
  .transform((events) => events.flatMap((event) => WireEvent.safeParse(event).data ?? []));

export const Page = z.object({ chunk: WireEvents, end: z.string().nullish(), next_batch: z.string().nullish() });

const Section = z.object({ events: WireEvents }).prefault({});
const JoinedRoom = z.object({
  state: Section,
  timeline: z
    .object({ events: WireEvents, limited: z.boolean().optional(), prev_batch: z.string().optional() })
    .prefault({}),
});
export type JoinedRoom = z.infer<typeof JoinedRoom>;

export const SyncResponse = z.object({
  next_batch: z.string(),
  rooms: z
    .object({
      join: z.record(z.string(), JoinedRoom).default({}),
      invite: z.record(z.string(), z.object({ invite_state: Section })).default({}),
      leave: z.record(z.string(), z.unknown()).default({}),
    })
    .prefault({}),
  to_device: z.object({ events: z.array(z.unknown()).default([]) }).prefault({}),
  device_lists: z
    .object({ changed: z.array(z.string()).default([]), left: z.array(z.string()).default([]) })
    .prefault({}),
  device_one_time_keys_count: z.record(z.string(), z.number()).default({}),
  device_unused_fallback_key_types: z.array(z.string()).optional(),
});
export type SyncResponse = z.infer<typeof SyncResponse>;

export const ENCRYPTED = "m.room.encrypted";

/** The event as it travelled, without decrypting it. */
export function plainEvent(roomId: string, event: WireEvent): RoomEvent {
  const { type, sender, content, state_key: stateKey } = event;
  const redacts = type === "m.room.redaction" ? (event.redacts ?? content.redacts) : undefined;
  return {
    roomId,
    id: event.event_id,
    sender,
    type,
    timestamp: event.origin_server_ts,
    content,
    ...(stateKey !== undefined && { stateKey }),
    ...(typeof redacts === "string" && { redacts }),
    encrypted: type === ENCRYPTED,
    verified: false,
  };
}

/** A path of the client API, with each value escaped so that it stays one segment. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
