import { randomUUID } from "node:crypto";
import { type Json, messageOf } from "@cambium/protocol";
import type { ClientOptions } from "./account.ts";
import { createArrivals } from "./arrivals.ts";
import { type Database, openDatabase } from "./database.ts";
import { type Device, openDevice } from "./device.ts";
import { masterKeyOf } from "./encryption.ts";
import { failedAs } from "./failure.ts";
import { fetchEvent, recentMessages } from "./history.ts";
import { interpret } from "./interpret.ts";
import { logIn } from "./login.ts";
import { download, type MediaServer, upload } from "./media.ts";
import { createMembership } from "./membership.ts";
import type { MatrixClient } from "./port.ts";
import { infoOf, openRoomStates } from "./room-state.ts";
import { createSender, encryptionIsOff } from "./send.ts";
import { createSync } from "./sync.ts";
import { path } from "./wire.ts";

export async function openClient(options: ClientOptions): Promise<MatrixClient> {
  const db = openDatabase(options.directory);
  return connect(db, options).catch((error: unknown) => {
    db.close();
    throw error;
  });
}

async function connect(db: Database, options: ClientOptions): Promise<MatrixClient> {
  const { account, log } = options;
  const closing = new AbortController();
  const login = await logIn(
    db,
    account,
    log,
    AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]),
  );
  const { userId, server } = login.current;
  const rooms = openRoomStates(db);
  const membership = createMembership(userId, rooms, device);
  const arrivals = createArrivals({
    db,
    log,
    interpret: (roomId, arrival) =>
      interpret({ operators: account.operators, rooms, membership, device }, roomId, arrival),
  });
  const sync = createSync({ db, log, userId, rooms, arrivals, device });

  let ahead = 0;
  function onTime(time: number): void {
    ahead = time - Date.now();
  }

  const open = (): Promise<Device> => openDevice({ ...options, db, login, rooms, onLateKey: arrivals.retry, onTime });
  let opened = { id: login.current.deviceId, device: open() };
  /** Logging in again after the device was deleted makes a new one, which needs an SDK and keys of its own. */
  function device(): Promise<Device> {
    const id = login.current.deviceId;
    if (id !== opened.id) opened = { id, device: opened.device.then((old) => old.close()).then(open) };
    return opened.device;
  }
  const request: Device["request"] = async (...args) => (await device()).request(...args);
  const media = async (): Promise<MediaServer> => ({ url: server, fetch: (await device()).fetch });
  const unimportant = (error: unknown): void => log.debug({ error: messageOf(error) }, "A Matrix hint was not sent.");

  async function identity(): ReturnType<MatrixClient["identity"]> {
    const { id, sdk } = await device();
    try {
      return { deviceId: id, masterKey: await masterKeyOf(sdk, userId) };
    } catch (error) {
      // A device that is replaced meanwhile has its keys closed under it.
      if (id !== login.current.deviceId) return identity();
      throw error;
    }
  }

  async function drain(): Promise<void> {
    await Promise.all([sync.stop(), arrivals.stop()]);
  }
  async function release(): Promise<void> {
    closing.abort();
    const drained = drain();
    // Closing the device ends the requests that the consumer may be waiting for.
    await opened.device.then((own) => own.close(), unimportant);
    await drained;
  }

  try {
    const { id } = await device();
    await sync.catchUp().catch(async (error: unknown) => {
      if (login.current.deviceId !== id) await sync.catchUp();
      // An account that has synced before can start during an outage. The first sync marks where history ends.
      else if (!failedAs(error, "unavailable") || !db.get("sync-token")) throw error;
    });
  } catch (error) {
    await release();
    throw error;
  }

  const { isEncrypted, ...roomActions } = membership;
  return {
    ...roomActions,
    userId,
    start(consume) {
      arrivals.start(consume);
      sync.start();
    },
    drain,
    close: () => release().finally(db.close),
    unready: sync.problem,
    now: () => Date.now() + ahead,
    identity,

    room(roomId) {
      const state = rooms.get(roomId);
      return state?.joined ? infoOf(state) : undefined;
    },
    rooms: () => rooms.joined().map(infoOf),
    firstRoom: rooms.first,
    latestRoom: rooms.latest,

    send: createSender({ login, sync, membership, device }),
    redact: async (roomId, eventId) =>
      void (await request("PUT", path`/rooms/${roomId}/redact/${eventId}/${randomUUID()}`)),
    async typing(roomId, typing) {
      const body = typing ? { typing, timeout: 30_000 } : { typing };
      await request("PUT", path`/rooms/${roomId}/typing/${userId}`, { body }).catch(unimportant);
    },
    async markRead(roomId, eventId, thread_id) {
      await request("POST", path`/rooms/${roomId}/receipt/m.read/${eventId}`, { body: { thread_id } }).catch(
        unimportant,
      );
    },

    mayExist: (id) =>
      request("GET", path`/profile/${id}`).then(
        () => true,
        (error: unknown) => !failedAs(error, "not_found"),
      ),
    event: async (roomId, eventId) => fetchEvent(await device(), roomId, eventId),
    recent: async (roomId, which) => recentMessages(await device(), roomId, which),

    async upload(roomId, bytes, mediaType, signal) {
      const encrypt = await isEncrypted(roomId);
      if (encrypt && !account.e2ee) throw encryptionIsOff(roomId);
      return upload(await media(), bytes, { mediaType, encrypt, signal });
    },
    download: async (content, limits) => download(await media(), content, limits),

    note: (key) => db.get<Json>(`note:${key}`),
    notes: (prefix) => db.list<Json>(`note:${prefix}`).map(([rest, value]) => [prefix + rest, value]),
    setNote: (key, value) => db.set(`note:${key}`, value),
  };
}
