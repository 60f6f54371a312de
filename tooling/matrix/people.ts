import { randomBytes } from "node:crypto";
import type { JsonObject } from "@cambium/protocol";
import { waitFor } from "@cambium/testkit";
import { createClient, Filter, type MatrixClient, type MatrixEvent, Preset } from "matrix-js-sdk";
import { logger } from "matrix-js-sdk/lib/logger.js";

export interface Registered {
  server: string;
  id: string;
  password: string;
  deviceId: string;
  token: string;
}

/** An event as a person's client shows it. */
export interface Seen {
  id: string;
  sender: string;
  type: string;
  content: JsonObject;
  /** Empty if it has none. */
  body: string;
  encrypted: boolean;
  /** Still waiting for its key. */
  unreadable: boolean;
}

/** Someone with a stock client, which shares no code with the bot's sync, store or sending. */
export interface Person extends Registered, AsyncDisposable {
  sdk: MatrixClient;
  /** Resolves once the room is usable. It is encrypted unless told otherwise. */
  createRoom(options?: { invite?: string[]; encrypted?: boolean; name?: string }): Promise<string>;
  join(roomId: string): Promise<void>;
  /** Waits until this client has seen `userId` join, so that what it sends next is encrypted for them. */
  waitForJoin(roomId: string, userId: string): Promise<void>;
  /** Resolves to the first room that `inviter` has invited this person to. */
  waitForInvite(inviter: string): Promise<string>;
  /** Replaces a private room, and resolves to the new one once `members` have followed. */
  upgrade(roomId: string, members: string[]): Promise<string>;
  send(roomId: string, type: string, content: JsonObject): Promise<string>;
  say(roomId: string, body: string, more?: JsonObject): Promise<string>;
  /** The room's `m.room.message` events and those it cannot decrypt, optionally from one sender. */
  messages(roomId: string, sender?: string): Seen[];
  waitForMessage(roomId: string, sender: string, match: string | RegExp | ((seen: Seen) => boolean)): Promise<Seen>;
}

const ignore = (): void => {};
const SILENT = { trace: ignore, debug: ignore, info: ignore, warn: ignore, error: ignore, getChild: () => SILENT };
// Parts of the SDK write to its global logger whatever the client was given.
Object.assign(logger, SILENT, { log: ignore });

/** A new account whose name starts with `name`. */
export async function register(server: string, name: string): Promise<Registered> {
  const password = randomBytes(12).toString("hex");
  const answer = await createClient({ baseUrl: server, logger: SILENT }).registerRequest({
    username: `${name}-${randomBytes(5).toString("hex")}`,
    password,
    auth: { type: "m.login.dummy" },
  });
  return { server, id: answer.user_id, password, deviceId: `${answer.device_id}`, token: `${answer.access_token}` };
}

export async function startPerson(server: string, name: string): Promise<Person> {
  const account = await register(server, name);
  const { id: userId, deviceId, token: accessToken } = account;
  const sdk = createClient({ baseUrl: server, userId, deviceId, accessToken, logger: SILENT });
  await sdk.initRustCrypto({ useIndexedDB: false });
  // The SDK never fetches what a sync left out, so after an outage the default of ten events would hide messages.
  const filter = new Filter(userId);
  filter.setTimelineLimit(1000);
  await sdk.startClient({ filter, initialSyncLimit: 1000 });
  // Nobody can encrypt for a device until its keys are on the server.
  await waitFor(
    async () => sdk.isInitialSyncComplete() && (await sdk.uploadKeysRequest({})).one_time_key_counts.signed_curve25519,
  );

  async function waitForJoin(roomId: string, member: string): Promise<void> {
    const joined = (): boolean => sdk.getRoom(roomId)?.getMember(member)?.membership === "join";
    await waitFor(joined, { what: `${member} to join` });
  }
  async function send(roomId: string, type: string, content: JsonObject): Promise<string> {
    return (await sdk.sendEvent(roomId, null, type as never, content as never)).event_id;
  }
  function messages(roomId: string, sender?: string): Seen[] {
    return (sdk.getRoom(roomId)?.getLiveTimeline().getEvents() ?? [])
      .map(seen)
      .filter((event) => (event.type === "m.room.message" || event.unreadable) && (!sender || event.sender === sender));
  }

  return {
    ...account,
    sdk,
    waitForJoin,
    send,
    messages,
    say: (roomId, body, more) => send(roomId, "m.room.message", { msgtype: "m.text", body, ...more }),
    async createRoom({ invite = [], encrypted = true, name } = {}) {
      const encryption = { type: "m.room.encryption", state_key: "", content: { algorithm: "m.megolm.v1.aes-sha2" } };
      const initial_state = encrypted ? [encryption] : [];
      const { room_id } = await sdk.createRoom({ preset: Preset.PrivateChat, invite, name, initial_state });
      await waitForJoin(room_id, userId);
      if (encrypted) await waitFor(() => sdk.getCrypto()?.isEncryptionEnabledInRoom(room_id));
      return room_id;
    },
    async join(roomId) {
      await sdk.joinRoom(roomId);
      await waitForJoin(roomId, userId);
    },
    async upgrade(roomId, members) {
      const { replacement_room: next } = await sdk.upgradeRoom(roomId, "11");
      for (const member of members) await sdk.invite(next, member);
      for (const member of [userId, ...members]) await waitForJoin(next, member);
      return next;
    },
    waitForInvite: (inviter) =>
      waitFor(() => {
        const invited = sdk.getRooms().filter((room) => room.getMyMembership() === "invite");
        return invited.find((room) => room.getMember(userId)?.events.member?.getSender() === inviter)?.roomId;
      }),
    async waitForMessage(roomId, sender, match) {
      const fits = (event: Seen): boolean => {
        if (typeof match === "function") return match(event);
        return typeof match === "string" ? event.body.includes(match) : match.test(event.body);
      };
      return waitFor(() => messages(roomId, sender).find(fits)).catch(() => {
        const said = messages(roomId, sender).map(({ body }) => body.slice(0, 300));
        throw new Error(`${sender} never said ${match}. They said: ${JSON.stringify(said, null, 1)}`);
      });
    },
    [Symbol.asyncDispose]: async () => sdk.stopClient(),
  };
}

function seen(event: MatrixEvent): Seen {
  // An edit is listed as an event of its own, so the event that it edits keeps its first content.
  const content: JsonObject = event.getOriginalContent();
  const relation = event.getWireContent()["m.relates_to"] as JsonObject | undefined;
  return {
    id: `${event.getId()}`,
    sender: `${event.getSender()}`,
    type: event.getType(),
    content: relation ? { ...content, "m.relates_to": relation } : content,
    body: typeof content.body === "string" ? content.body : "",
    encrypted: event.isEncrypted(),
    unreadable: event.isDecryptionFailure() || event.getType() === "m.room.encrypted",
  };
}
