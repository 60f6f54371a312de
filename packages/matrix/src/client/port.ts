import type { Json, JsonObject } from "@cambium/protocol";

/** An event of a room, after decryption. Its content is whatever the sender wrote, so parse it before use. */
export interface RoomEvent {
  roomId: string;
  id: string;
  sender: string;
  /** `m.room.encrypted` only if it could not be decrypted. */
  type: string;
  timestamp: number;
  /** With `m.relates_to`, which travels outside the ciphertext. Empty once redacted. */
  content: JsonObject;
  stateKey?: string;
  /** The event that an `m.room.redaction` removes, in every room version. */
  redacts?: string;
  /** It arrived encrypted. Redactions and state never do, nor do most clients' reactions. */
  encrypted: boolean;
  /** It was encrypted by a device that its sender has signed, with the identity that `trusted_keys` names. */
  verified: boolean;
}

export interface Member {
  id: string;
  /** The display name, or the id. Anyone can choose any name. */
  name: string;
  membership: "join" | "invite";
}

/** A room that the account has joined. */
export interface RoomInfo {
  id: string;
  name: string | undefined;
  /** Once true, always true. */
  encrypted: boolean;
  space: boolean;
  joinRule: string;
  historyVisibility: string;
  /** The account itself included. */
  members: Member[];
}

export type Update =
  /** A timeline event since the account joined, from anyone, the account itself included. */
  | { kind: "event"; event: RoomEvent }
  /** Its key did not come in time. If it comes within a day, the event follows. */
  | { kind: "undecryptable"; event: RoomEvent; reason: string }
  /** The last message between the account's invitation and its joining. It is history, and is not decrypted. */
  | { kind: "early"; event: RoomEvent }
  /** Answer with `join` or `leave`. Invitations to an upgraded room's successor are accepted without asking. */
  | { kind: "invite"; roomId: string; inviter: string }
  | { kind: "left"; roomId: string }
  /** The account has followed a room to its successor. */
  | { kind: "upgraded"; roomId: string; from: string };

/**
 * Takes a room's updates one at a time, in order; rooms do not wait for each other. An update stays on disk until
 * this resolves, so after a crash or a rejection it comes again.
 */
export type Consumer = (update: Update) => Promise<void>;

export interface SendOptions {
  /** The same id always means the same event. Without one, the event is new. */
  transactionId?: string;
  /** When sending it first began, if this is not the first try. */
  attemptedAt?: number | null;
  signal?: AbortSignal;
}

export interface NewRoom {
  name: string;
  topic?: string;
  /** Invited once encryption is on. */
  invite: readonly string[];
  /** A direct chat, in which those invited are admins too and so cannot be kicked. */
  direct?: boolean;
  /** A space holds rooms rather than messages. Add to it with `setState(space, "m.space.child", room, { via })`. */
  space?: boolean;
}

/** The fields of a message's content that point to its file: `file` when encrypted, otherwise `url`. */
export type MediaSource = { url: string } | { file: JsonObject };

/** A logged-in Matrix device. Requests wait out rate limits; other failures reject with a `MatrixFailure`. */
export interface MatrixClient {
  readonly userId: string;
  /** Starts syncing, and goes on through outages. */
  start(consume: Consumer): void;
  /** Stops syncing and waits for the consumer. Sending still works. */
  drain(): Promise<void>;
  close(): Promise<void>;
  /** Why the sync is not working, if it is not. */
  unready(): string | undefined;
  /** The time by the homeserver's clock, to the second. Until that has answered, by the machine's. */
  now(): number;
  /** The device, and the public key that others put in `trusted_keys`. */
  identity(): Promise<{ deviceId: string; masterKey: string | undefined }>;

  /** As of the last sync, also straight after a restart. */
  room(roomId: string): RoomInfo | undefined;
  rooms(): RoomInfo[];
  /** As the homeserver has it now, for checks of privacy. */
  fetchRoom(roomId: string): Promise<RoomInfo | undefined>;
  /** The first and the newest room in a line of upgrades. Both are the room itself if it has had none. */
  firstRoom(roomId: string): string;
  latestRoom(roomId: string): string;
  /** `false` if the user's homeserver has no profile for them, which mostly means that there is no such account. */
  mayExist(userId: string): Promise<boolean>;
  /** The id behind an alias. An id is returned as it is. */
  resolveRoom(idOrAlias: string): Promise<string>;
  /** Invite-only, and encrypted unless `e2ee` is off. */
  createRoom(room: NewRoom): Promise<string>;
  join(idOrAlias: string): Promise<string>;
  /** Also declines an invitation. */
  leave(roomId: string): Promise<void>;
  invite(roomId: string, userId: string): Promise<void>;
  kick(roomId: string, userId: string, reason?: string): Promise<void>;
  setState(roomId: string, type: string, stateKey: string, content: JsonObject): Promise<void>;

  /** Resolves to the event's id. In an encrypted room it is encrypted or it fails. */
  send(roomId: string, type: string, content: JsonObject, options?: SendOptions): Promise<string>;
  redact(roomId: string, eventId: string): Promise<void>;
  /** These two never reject. Typing lapses after 30 s unless it is set again. */
  typing(roomId: string, typing: boolean): Promise<void>;
  markRead(roomId: string, eventId: string, threadId?: string): Promise<void>;

  event(roomId: string, eventId: string): Promise<RoomEvent | undefined>;
  /** The last messages of a room, or of one thread with its root, oldest first. */
  recent(roomId: string, options: { limit: number; threadId?: string }): Promise<RoomEvent[]>;

  /** Encrypts the bytes if the room is encrypted. Spread the result into the message's content. */
  upload(roomId: string, bytes: Uint8Array, mediaType: string, signal?: AbortSignal): Promise<MediaSource>;
  /** The file of a message's content, checked and decrypted. It stops reading at `maxBytes` and fails as `too_large`. */
  download(content: JsonObject, options: { maxBytes: number; signal?: AbortSignal }): Promise<Uint8Array>;

  /** Small durable notes, kept with the account's own state. `undefined` removes one. */
  note(key: string): Json | undefined;
  notes(prefix: string): [key: string, value: Json][];
  setNote(key: string, value: Json | undefined): void;
}

/** The most that `send` takes, in bytes of JSON. Encrypted, with its envelope, that stays under Matrix's 65,536. */
export const MAX_CONTENT_BYTES = 45_000;
