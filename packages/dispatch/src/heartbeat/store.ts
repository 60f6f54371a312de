import { createHash } from "node:crypto";
import { type Chat, chatKey, chatOfKey, type Database } from "@cambium/protocol";

export const HEARTBEAT_TABLES = `
  CREATE TABLE heartbeats (
    chat TEXT PRIMARY KEY,
    due_at INTEGER NOT NULL,
    forced INTEGER NOT NULL DEFAULT 0,
    last_message TEXT
  ) STRICT;
  CREATE INDEX heartbeats_due ON heartbeats (due_at);
  CREATE TABLE heartbeat_replies (
    chat TEXT NOT NULL,
    digest TEXT NOT NULL,
    message TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    PRIMARY KEY (chat, digest)
  ) STRICT;
  CREATE INDEX heartbeat_replies_age ON heartbeat_replies (sent_at);
`;

export const HEARTBEAT_HEARD = `
  ALTER TABLE heartbeats ADD COLUMN heard_at INTEGER NOT NULL DEFAULT 0;
  UPDATE heartbeats SET heard_at = unixepoch() * 1000;
`;

/** One chat's next heartbeat. */
export interface Beat {
  chat: Chat;
  dueAt: number;
  forced: boolean;
  /** When someone last wrote in it. */
  heardAt: number;
  /** The id of the message that carried the one before. */
  lastMessage: string | null;
}

export interface HeartbeatStore {
  /** A chat that is known keeps its `dueAt`. */
  hear(chat: Chat, now: number, dueAt: number): void;
  /** Unless it has been heard from since the beat was read. */
  remove(beat: Beat): void;
  /** Soonest first. */
  upcoming(limit: number, onlyForced?: boolean): Beat[];
  save(beat: Beat): void;
  /** Makes a chat, or every chat, due by then at the latest. Returns how many there are. */
  hasten(by: number, forced: boolean, chat?: Chat): number;
  /** Whether the text is news to the chat. The message that first said it may ask again, as it does after a crash. */
  claim(chat: Chat, message: string, text: string, windowMs: number): boolean;
}

type Row = Omit<Beat, "chat" | "forced"> & { chat: string; forced: number };

const UPCOMING = `SELECT chat, due_at AS dueAt, forced, heard_at AS heardAt, last_message AS lastMessage
  FROM heartbeats WHERE forced >= ? ORDER BY due_at LIMIT ?`;
const HEAR = `INSERT INTO heartbeats (chat, heard_at, due_at) VALUES (?, ?, ?)
  ON CONFLICT DO UPDATE SET heard_at = excluded.heard_at`;
const SAVE = "UPDATE heartbeats SET due_at = ?, forced = ?, last_message = ? WHERE chat = ?";
const HASTEN = "UPDATE heartbeats SET due_at = min(due_at, ?), forced = max(forced, ?) WHERE chat = ifnull(?, chat)";
const CLAIM = `INSERT INTO heartbeat_replies VALUES (?, ?, ?, ?)
  ON CONFLICT DO UPDATE SET message = message WHERE message = excluded.message`;

export function openHeartbeatStore(db: Database): HeartbeatStore {
  return {
    hear: (chat, now, dueAt) => void db.run(HEAR, chatKey(chat), now, dueAt),
    remove: ({ chat, heardAt }) =>
      void db.run("DELETE FROM heartbeats WHERE chat = ? AND heard_at = ?", chatKey(chat), heardAt),
    upcoming: (limit, onlyForced = false) =>
      db
        .all<Row>(UPCOMING, Number(onlyForced), limit)
        .map(({ chat, forced, ...rest }) => ({ ...rest, chat: chatOfKey(chat), forced: forced === 1 })),
    save({ chat, dueAt, forced, lastMessage }) {
      db.run(SAVE, dueAt, Number(forced), lastMessage, chatKey(chat));
    },
    hasten: (by, forced, chat) => db.run(HASTEN, by, Number(forced), chat ? chatKey(chat) : null),
    claim(chat, message, text, windowMs) {
      db.run("DELETE FROM heartbeat_replies WHERE sent_at <= ?", Date.now() - windowMs);
      // A digest, so that nothing of a purged conversation stays readable here.
      const digest = createHash("sha256").update(text.trim().replace(/\s+/g, " ")).digest("hex");
      return db.run(CLAIM, chatKey(chat), digest, message, Date.now()) === 1;
    },
  };
}
