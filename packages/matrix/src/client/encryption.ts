import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "@cambium/protocol";
import { type OlmMachine, RoomId, UserId } from "@matrix-org/matrix-sdk-crypto-wasm";
import { type IToDeviceEvent, MatrixEvent, MatrixEventEvent, type Room, type MatrixClient as Sdk } from "matrix-js-sdk";
import { EventShieldColour, EventShieldReason } from "matrix-js-sdk/lib/crypto-api/index.js";
import type { RustCrypto } from "matrix-js-sdk/lib/rust-crypto/rust-crypto.js";
import type { Account } from "./account.ts";
import { MatrixFailure } from "./failure.ts";
import type { KeyStore } from "./key-store.ts";
import type { RoomEvent } from "./port.ts";
import type { RoomState, RoomStates } from "./room-state.ts";
import { ENCRYPTED, plainEvent, type SyncResponse, type WireEvent } from "./wire.ts";

export interface Decryption {
  event: RoomEvent;
  /** Why it is still ciphertext. */
  failure?: string;
}

export interface Encryption {
  /** Takes in a sync's keys and device changes. */
  receive(response: SyncResponse): Promise<void>;
  /** Uploads and fetches whatever keys are due. */
  exchangeKeys(): Promise<void>;
  encrypt(roomId: string, type: string, content: JsonObject): Promise<JsonObject>;
  decrypt(roomId: string, event: WireEvent): Promise<Decryption>;
  /** Shows the SDK a step of an interactive verification. */
  verificationStep(event: RoomEvent): Promise<void>;
}

export interface EncryptionOptions {
  sdk: Sdk;
  keys: KeyStore;
  rooms: RoomStates;
  account: Account;
  /** An event that could not be decrypted now can be. */
  onLateKey(roomId: string): void;
}

const MEGOLM = "m.megolm.v1.aes-sha2";

/**
 * The SDK's own sync loop moves on before anything is stored, so this drives its encryption as that loop would.
 * It leans on parts that the SDK calls internal, which is why its version is pinned.
 */
export function driveEncryption({ sdk, keys, rooms, account, onLateKey }: EncryptionOptions): Encryption {
  const crypto = sdk.getCrypto() as RustCrypto;
  const { olmMachine, outgoingRequestsManager } = crypto as unknown as {
    olmMachine: OlmMachine;
    outgoingRequestsManager: { doProcessOutgoingRequests(): Promise<void> };
  };
  const exchangeKeys = (): Promise<void> => outgoingRequestsManager.doProcessOutgoingRequests();
  const configured = new Set<string>();
  /** The SDK holds on to an event that lacks its key, and decrypts that same object when the key comes. */
  const waiting = new Map<string, MatrixEvent>();
  let lastStock: object | undefined;

  async function learnDevices(userIds: string[]): Promise<void> {
    await olmMachine.updateTrackedUsers(userIds.map((id) => new UserId(id)));
    await exchangeKeys();
  }

  async function encrypt(roomId: string, type: string, content: JsonObject): Promise<JsonObject> {
    const state = (): RoomState => rooms.get(roomId) as RoomState;
    const { encryption } = state();
    if (encryption?.algorithm !== MEGOLM) {
      throw new MatrixFailure("invalid", `${roomId} uses an unknown kind of encryption, so nothing is sent there.`);
    }
    const room = roomFor(state);
    await learnDevices(readersOf(state()));
    if (!configured.has(roomId)) await crypto.onCryptoEvent(room, new MatrixEvent({ content: encryption }));
    configured.add(roomId);
    const event = new MatrixEvent({ room_id: roomId, type, content });
    await crypto.encryptEvent(event, room);
    return event.getWireContent();
  }

  async function decrypt(roomId: string, wire: WireEvent): Promise<Decryption> {
    const sealed = plainEvent(roomId, wire);
    const trustedKey = account.trusted_keys?.[wire.sender];
    if (trustedKey) await learnDevices([wire.sender]);
    const { unsigned: _, ...fields } = wire;
    const event = waiting.get(sealed.id) ?? new MatrixEvent({ ...fields, room_id: roomId });
    if (event.shouldAttemptDecryption() || event.isDecryptionFailure()) await event.attemptDecryption(crypto);
    else await event.getDecryptionPromise();

    if (event.isDecryptionFailure()) {
      if (!waiting.has(sealed.id)) event.on(MatrixEventEvent.Decrypted, (_, error) => error || onLateKey(roomId));
      waiting.set(sealed.id, event);
      return { event: sealed, failure: reasonFor(`${event.decryptionFailureReason}`) };
    }
    waiting.delete(sealed.id);
    const shield = await crypto.getEncryptionInfoForEvent(event);
    if (shield?.shieldReason === EventShieldReason.MISMATCHED_SENDER) {
      return { event: sealed, failure: "it was encrypted by someone other than its sender" };
    }
    const signed = shield?.shieldColour === EventShieldColour.NONE;
    const verified = signed && trustedKey !== undefined && trustedKey === (await masterKeyOf(sdk, wire.sender));
    const content = { ...event.getOriginalContent(), ...relationOf(wire.content) };
    return { event: { ...sealed, type: event.getType(), content, verified } };
  }

  async function takeKeys(response: SyncResponse): Promise<void> {
    const { to_device, device_lists: deviceLists } = response;
    const stock = {
      oneTimeKeysCounts: response.device_one_time_keys_count,
      unusedFallbackKeys: response.device_unused_fallback_key_types,
    };
    const news = [to_device.events, deviceLists?.changed, deviceLists?.left].some((list) => list?.length);
    // The SDK saves the whole account for every sync. A message need not wait for that: the next idle sync does it.
    if (!news && isDeepStrictEqual(stock, lastStock) && Object.keys(response.rooms.join).length > 0) return;
    const toDeviceEvents = to_device.events as IToDeviceEvent[];
    // A new channel is saved before the room key that it carried, and will not decrypt that message twice.
    await keys.atomically(() => crypto.processSyncChanges({ toDeviceEvents, deviceLists, ...stock }));
    lastStock = stock;
  }

  return {
    exchangeKeys,
    encrypt,
    decrypt,
    async receive(response) {
      await takeKeys(response);
      // Someone who came and went between two of our messages may have been handed the current key.
      for (const [roomId, { state, timeline }] of Object.entries(response.rooms.join)) {
        const departed = [...state.events, ...timeline.events].some(isDeparture);
        if (departed && rooms.get(roomId)?.encryption) await olmMachine.invalidateGroupSession(new RoomId(roomId));
      }
      crypto.onSyncCompleted({});
    },
    verificationStep: ({ roomId, id, sender, type, content, timestamp }) =>
      crypto.onLiveEventFromSync(
        new MatrixEvent({ room_id: roomId, event_id: id, sender, type, content, origin_server_ts: timestamp }),
      ),
  };
}

export async function masterKeyOf(sdk: Sdk, userId: string): Promise<string | undefined> {
  const keys = await sdk.getCrypto()?.getUserCrossSigningKeys(userId);
  return Object.values(keys?.master_key?.keys ?? {})[0];
}

/** Redaction empties an encrypted event, which leaves nothing to decrypt. */
export function isCiphertext({ type, content, state_key }: WireEvent): boolean {
  return type === ENCRYPTED && state_key === undefined && content.ciphertext !== undefined;
}

function relationOf({ "m.relates_to": relation }: JsonObject): JsonObject {
  return relation === undefined ? {} : { "m.relates_to": relation };
}

function isDeparture({ type, content }: WireEvent): boolean {
  return type === "m.room.member" && (content.membership === "leave" || content.membership === "ban");
}

function readersOf({ members, historyVisibility }: RoomState): string[] {
  return members
    .filter(({ membership }) => membership === "join" || historyVisibility !== "joined")
    .map(({ id }) => id);
}

/** As much of the SDK's room as its encryptor reads. */
function roomFor(state: () => RoomState): Room {
  const readers = (): { userId: string }[] => readersOf(state()).map((userId) => ({ userId }));
  return {
    roomId: state().id,
    getJoinedMembers: readers,
    getEncryptionTargetMembers: async () => readers(),
    shouldEncryptForInvitedMembers: () => state().historyVisibility !== "joined",
    getHistoryVisibility: () =>
      ["invited", "shared", "world_readable"].find((known) => known === state().historyVisibility) ?? "joined",
    getBlacklistUnverifiedDevices: () => false,
  } as unknown as Room;
}

function reasonFor(code: string): string {
  if (code.endsWith("UNVERIFIED_DEVICE")) return "the sender's client shares keys only with devices it has verified";
  if (code.includes("WITHHELD")) return "the sender's client withheld its key";
  if (code.startsWith("HISTORICAL")) return "it was sent before this device logged in";
  return code === "UNKNOWN_ERROR" ? "it is damaged" : "its key has not arrived";
}
