import type { Database, Json, Outbound } from "@cambium/protocol";
import type { HttpSettings } from "../settings.ts";
import type { Page } from "./requests.ts";

// AUTOINCREMENT, so that a cursor is not given out again after the newest reply has expired.
export const REPLY_TABLES = `
CREATE TABLE webhook_replies (
  cursor INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  chat TEXT NOT NULL,
  number INTEGER NOT NULL,
  at INTEGER NOT NULL,
  session TEXT,
  kind TEXT NOT NULL,
  reply_to TEXT,
  content TEXT NOT NULL
) STRICT;
CREATE INDEX webhook_replies_by_chat ON webhook_replies (chat, cursor);
CREATE INDEX webhook_replies_by_age ON webhook_replies (at)`;

export const REPLY_METADATA = "ALTER TABLE webhook_replies ADD COLUMN metadata TEXT";

export const REPLY_PURGE = "DELETE FROM webhook_replies WHERE session = ?";

export interface Reply {
  id: string;
  /** Grows with every reply, across all chats. */
  cursor: number;
  chatId: string;
  content: string;
  replyTo: string | null;
  kind: Outbound["kind"];
  /** What came with the message that it answers. */
  metadata?: Json;
}

export interface Replies {
  /** On disk once this resolves. Adding an id again does nothing. */
  add(reply: Omit<Reply, "cursor">, session?: string): Promise<void>;
  /** Oldest first. Reading removes nothing. */
  read(page: Page): Promise<Reply[]>;
  /** Deletes the replies that are too old to be read. */
  expire(): Promise<void>;
}

type Stored = Omit<Reply, "metadata"> & { metadata: string | null };
type Limits = Pick<HttpSettings["webhook"], "max_replies" | "reply_ttl_ms">;

export function repliesIn(db: Database, limits: Limits, now: () => number = Date.now): Replies {
  const oldest = (): number => now() - limits.reply_ttl_ms;

  function insert(reply: Omit<Reply, "cursor">, session: string | undefined): void {
    const { id, chatId, kind, replyTo, content, metadata } = reply;
    type Row = { cursor: number; number: number };
    const end = (order: "ASC" | "DESC"): Row | undefined =>
      db.get(`SELECT cursor, number FROM webhook_replies WHERE chat = ? ORDER BY cursor ${order} LIMIT 1`, chatId);
    // Numbering a chat's replies saves counting them at every insert.
    const number = (end("DESC")?.number ?? 0) + 1;
    const added = db.run(
      `INSERT OR IGNORE INTO webhook_replies (id, chat, number, at, session, kind, reply_to, content, metadata)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[id, chatId, number, now(), session ?? null, kind, replyTo, content.toWellFormed()],
      metadata === undefined ? null : JSON.stringify(metadata),
    );
    const surplus = added ? number - limits.max_replies : 0;
    for (let first = end("ASC"); first && first.number <= surplus; first = end("ASC"))
      db.run("DELETE FROM webhook_replies WHERE cursor = ?", first.cursor);
  }

  return {
    add: (reply, session) => db.write(() => insert(reply, session), { sync: true }),
    read: ({ chatId, after, limit }) =>
      db.read(() =>
        db
          .all<Stored>(
            // The plus keeps SQLite from choosing the index by age, and sorting all that it finds there.
            `SELECT id, cursor, chat AS chatId, content, reply_to AS replyTo, kind, metadata FROM webhook_replies
           WHERE ${chatId === undefined ? "" : "chat = ? AND"} cursor > ? AND +at > ? ORDER BY cursor LIMIT ?`,
            ...(chatId === undefined ? [] : [chatId]),
            ...[after, oldest(), limit],
          )
          .map(replyOf),
      ),
    expire: () => db.write(() => void db.run("DELETE FROM webhook_replies WHERE at <= ?", oldest())),
  };
}

function replyOf({ metadata, ...reply }: Stored): Reply {
  return metadata === null ? reply : { ...reply, metadata: JSON.parse(metadata) };
}
