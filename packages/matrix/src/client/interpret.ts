import type { Arrival } from "./arrivals.ts";
import type { Device } from "./device.ts";
import { failedAs } from "./failure.ts";
import { readEvent } from "./history.ts";
import type { Membership } from "./membership.ts";
import type { Update } from "./port.ts";
import type { RoomState, RoomStates } from "./room-state.ts";
import { isVerificationStep } from "./verification.ts";
import { plainEvent } from "./wire.ts";

export interface Interpreter {
  operators: readonly string[];
  rooms: RoomStates;
  membership: Membership;
  device(): Promise<Device>;
}

/** Turns an arrival into an update, dealing here with what is no part of a conversation. */
export async function interpret(context: Interpreter, roomId: string, arrival: Arrival): Promise<Update | undefined> {
  const { operators, rooms, device } = context;
  switch (arrival.kind) {
    case "left":
      return { kind: "left", roomId };
    case "tombstone":
      return follow(context, rooms.get(roomId), arrival.sender);
    case "invite": {
      const upgraded = rooms.joined().find(({ successor }) => successor === roomId);
      if (upgraded) return follow(context, upgraded, arrival.inviter);
      return { kind: "invite", roomId, inviter: arrival.inviter };
    }
    case "early":
      return { kind: "early", event: plainEvent(roomId, arrival.event) };
    case "event": {
      const own = await device();
      const { event, failure } = await readEvent(own, roomId, arrival.event);
      const mine = event.sender === own.sdk.getUserId();
      if (failure) return mine ? undefined : { kind: "undecryptable", event, reason: failure };
      if (!isVerificationStep(event)) return { kind: "event", event };
      if (operators.includes(event.sender)) await own.encryption?.verificationStep(event);
      return undefined;
    }
  }
}

async function follow(
  { rooms, membership }: Interpreter,
  old: RoomState | undefined,
  member: string,
): Promise<Update | undefined> {
  if (!old?.successor) return undefined;
  const wasMember = rooms.get(old.successor)?.joined;
  try {
    await membership.join(old.successor, member.slice(member.indexOf(":") + 1));
  } catch (error) {
    // A private room's successor needs an invitation, which brings us back here.
    if (failedAs(error, "forbidden", "not_found", "invalid")) return undefined;
    throw error;
  }
  if (rooms.latest(old.id) !== old.id) return { kind: "upgraded", roomId: old.successor, from: old.id };
  // A tombstone can point anywhere, and is no way around the rule on invitations.
  if (!wasMember) await membership.leave(old.successor);
  return undefined;
}
