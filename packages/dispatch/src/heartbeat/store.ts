import { createHash } from "node:crypto";
import type { Chat } from "@cambium/protocol";
import type { Database } from "better-sqlite3";

export const HEARTBEAT_TABLES = `
  CREATE TABLE heartbeats (
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    due_at INTEGER NOT NULL,
    forced INTEGER NOT NULL DEFAULT 0,
    last_message TEXT,
    PRIMARY KEY (channel, id)
  ) STRICT;
  CREATE INDEX heartbeats_due ON heartbeats (due_at);
  CREATE TABLE heartbeat_replies (
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    digest TEXT NOT NULL,
    message TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    PRIMARY KEY (channel, id, digest)
  ) STRICT;
  CREATE INDEX heartbeat_replies_age ON heartbeat_replies (sent_at);
`;

/** One chat's next heartbeat. */
export interface Beat {
  chat: Chat;
  dueAt: number;
  forced: boolean;
  /** The id of the message that carried the one before. */
  lastMessage: string | null;
}

export interface HeartbeatStore {
  /** Does nothing for a chat that is known. */
  add(chat: Chat, dueAt: number): void;
  /** Soonest first. */
  upcoming(limit: number, onlyForced?: boolean): Beat[];
  save(beat: Beat): void;
  /** Makes a chat, or every chat, due by then at the latest. Returns how many there are. */
  hasten(by: number, forced: boolean, chat?: Chat): number;
  /** Whether the text is news to the chat. The message that first said it may ask again, as it does after a crash. */
  claim(chat: Chat, message: string, text: string, windowMs: number): boolean;
}

type Row = Chat & Omit<Beat, "chat" | "forced"> & { forced: number };

export function openHeartbeatStore(db: Database): HeartbeatStore {
  const add = db.prepare("INSERT OR IGNORE INTO heartbeats (channel, id, due_at) VALUES (?, ?, ?)");
  const upcoming = db.prepare<[number, number], Row>(`
    SELECT channel, id, due_at AS dueAt, forced, last_message AS lastMessage FROM heartbeats
    WHERE forced >= ? ORDER BY due_at LIMIT ?`);
  const save = db.prepare(
    "UPDATE heartbeats SET due_at = ?, forced = ?, last_message = ? WHERE channel = ? AND id = ?",
  );
  const hasten = db.prepare(`
    UPDATE heartbeats SET due_at = min(due_at, @by), forced = max(forced, @forced)
    WHERE @id IS NULL OR (channel = @channel AND id = @id)`);
  const expire = db.prepare("DELETE FROM heartbeat_replies WHERE sent_at <= ?");
  const claim = db.prepare(`
    INSERT INTO heartbeat_replies VALUES (?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET message = message WHERE message = excluded.message`);
  return {
    add: (chat, dueAt) => void add.run(chat.channel, chat.id, dueAt),
    upcoming: (limit, onlyForced = false) =>
      upcoming
        .all(Number(onlyForced), limit)
        .map(({ channel, id, forced, ...rest }) => ({ ...rest, chat: { channel, id }, forced: forced === 1 })),
    save: ({ chat, dueAt, forced, lastMessage }) =>
      void save.run(dueAt, Number(forced), lastMessage, chat.channel, chat.id),
    hasten: (by, forced, chat) => hasten.run({ by, forced: Number(forced), channel: null, id: null, ...chat }).changes,
    claim(chat, message, text, windowMs) {
      expire.run(Date.now() - windowMs);
      // A digest, so that nothing of a purged conversation stays readable here.
      const digest = createHash("sha256").update(text.trim().replace(/\s+/g, " ")).digest("hex");
      return claim.run(chat.channel, chat.id, digest, message, Date.now()).changes === 1;
    },
  };
}
