import { randomUUID } from "node:crypto";
import type { JsonObject } from "@cambium/protocol";
import { type Device, rethrow } from "./device.ts";
import { MatrixFailure } from "./failure.ts";
import { eventsBack } from "./history.ts";
import type { Login } from "./login.ts";
import type { Membership } from "./membership.ts";
import { MAX_CONTENT_BYTES, type MatrixClient } from "./port.ts";
import type { Sync } from "./sync.ts";
import { ENCRYPTED, path } from "./wire.ts";

/** Outside the ciphertext, so that a device without the room's keys can find it. */
const TRANSACTION_FIELD = "cambium.transaction_id";
const HOUR_MS = 3_600_000;
/** Synapse remembers a device's transaction ids for a day. */
const REMEMBERED_MS = 23 * HOUR_MS;
const CLOCK_SKEW_MS = HOUR_MS;

export interface SenderOptions {
  login: Login;
  sync: Sync;
  membership: Membership;
  device(): Promise<Device>;
}

export function createSender({ login, sync, membership, device }: SenderOptions): MatrixClient["send"] {
  async function findSent(
    roomId: string,
    id: string,
    attemptedAt: number,
    signal?: AbortSignal,
  ): Promise<string | undefined> {
    const filter = JSON.stringify({ senders: [login.current.userId] });
    for await (const event of eventsBack(await device(), roomId, { query: { filter }, signal })) {
      if (event.content[TRANSACTION_FIELD] === id) return event.event_id;
      if (event.origin_server_ts < attemptedAt - CLOCK_SKEW_MS) break;
    }
    return undefined;
  }

  async function seal(own: Device, roomId: string, type: string, content: JsonObject): Promise<[string, JsonObject]> {
    if (!(await membership.isEncrypted(roomId))) return [type, content];
    if (!own.encryption) throw encryptionIsOff(roomId);
    return [ENCRYPTED, await own.encryption.encrypt(roomId, type, content).catch(rethrow)];
  }

  return async (roomId, type, content, { transactionId = randomUUID(), attemptedAt, signal } = {}) => {
    // Half an emoji is not valid JSON to the encryption library or to Synapse.
    const json = JSON.stringify(content, (_, value: unknown) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
    const bytes = Buffer.byteLength(json);
    if (bytes > MAX_CONTENT_BYTES) {
      throw new MatrixFailure("too_large", `An event of ${bytes} bytes is over the limit of ${MAX_CONTENT_BYTES}.`);
    }
    await sync.current(signal);
    const own = await device();
    if (attemptedAt && (attemptedAt <= login.current.since || attemptedAt < Date.now() - REMEMBERED_MS)) {
      const sent = await findSent(roomId, transactionId, attemptedAt, signal);
      if (sent) return sent;
    }
    const [wireType, wireContent] = await seal(own, roomId, type, JSON.parse(json));
    const body = { ...wireContent, [TRANSACTION_FIELD]: transactionId };
    const answer = await own.request("PUT", path`/rooms/${roomId}/send/${wireType}/${transactionId}`, { body, signal });
    return String(answer.event_id);
  };
}

export function encryptionIsOff(roomId: string): MatrixFailure {
  return new MatrixFailure("forbidden", `${roomId} is encrypted, so nothing is sent there. Turn matrix.e2ee on.`);
}
