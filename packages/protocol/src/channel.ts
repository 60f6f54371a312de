import type { Feature } from "./feature.ts";
import type { InputBody } from "./journal.ts";
import type { Json } from "./json.ts";
import type { Role } from "./origin.ts";
import type { QueuedPost } from "./outbox.ts";
import type { Followed, SessionContext } from "./session.ts";

/** One conversation of a bot. Its id is the channel's own, so two channels never share a chat. */
export interface Chat {
  channel: string;
  id: string;
}

/** The key of a chat's session, and the destination of its posts. */
export function chatKey({ channel, id }: Chat): string {
  return `${channel}:${id}`;
}

/** Something that arrived in a chat. */
export type Inbound = InputBody & {
  chat: string;
  /** Unique within the chat. Accepting an id again does nothing. */
  id: string;
  sender: string;
  /** Set by a channel that knows its senders. Otherwise the chat's own role applies. */
  role?: Role;
  createdAt?: number;
  metadata?: Json;
};

export type Acceptance =
  { status: "accepted" | "duplicate" } | { status: "refused"; reason: string; retryAfterMs: number };

/** Something to say in a chat. */
export interface Outbound {
  chat: Chat;
  /** What it stems from, usually an entry's id. Posting a key and revision again does nothing. */
  key: string;
  /** Raised to edit what was posted under the key. */
  revision?: number;
  /** An `answer` ends a turn or a command; a `notice` is the bot's own word. */
  kind: "answer" | "notice";
  /** Markdown. */
  text: string;
  /** The id of the inbound that it answers. */
  replyTo?: string;
  /** For the chat's channel alone. */
  data?: Json;
}

/** The part of a structured logger that the bot uses. */
export type Log = Record<"debug" | "info" | "warn" | "error", (facts: object, message: string) => void>;

/** A running bot, as one of its channels sees it. */
export interface ChannelHost {
  /** What it accepts is on disk once this resolves, and will be answered once. */
  accept(inbound: Inbound): Promise<Acceptance>;
  /** On disk once this resolves, and delivered in order. */
  post(outbound: Outbound): Promise<void>;
  /** The receipt of a post's first part, once it has been delivered. */
  receipt(chat: Chat, key: string): Promise<string | undefined>;
  /** Keeps the chat's session loaded while `work` runs. */
  withSession<T>(chat: Chat, work: (session: SessionContext) => Promise<T>): Promise<T>;
  log: Log;
}

/** A door of the bot. The bot queues, retries and records; a channel only translates. */
export interface Channel {
  name: string;
  start(host: ChannelHost): Promise<void>;
  /** Stops taking input. Deliveries go on until `stop`. */
  drain?(): Promise<void>;
  stop(): Promise<void>;
  /** Why it cannot work at the moment, if it cannot. */
  unready?(): string | undefined;
  /** The contents of the posts that carry an outbound. Without it there is one, the outbound itself. */
  parts?(outbound: Outbound): Json[] | Promise<Json[]>;
  /** Resolves to the destination's id for the post. It may be called again for a post that did arrive. */
  deliver(chat: Chat, post: QueuedPost, signal: AbortSignal): Promise<string>;
  /** Sees a chat's session at work. After a restart it sees the entries of an unfinished turn again. */
  observe?(chat: Chat, followed: Followed, session: SessionContext): void | Promise<void>;
  /** A sender's present role, from a channel that sets `Inbound.role`. What they scheduled never has more. */
  roleOf?(chat: Chat, sender: string): Role;
  /** Tells the people who run the bot about a problem. */
  alert?(text: string): Promise<void>;
  /** Tools, commands and hooks for its own chats. */
  features?: readonly Feature[];
}
