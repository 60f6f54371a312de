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

export function chatOfKey(key: string): Chat {
  const colon = key.indexOf(":");
  return { channel: key.slice(0, colon), id: key.slice(colon + 1) };
}

/** Something that arrived in a chat. */
export type Inbound = InputBody & {
  chat: string;
  /** Unique within the chat, and the key of its input in the journal. Accepting an id again does nothing. */
  id: string;
  sender: string;
  /** Set by a channel that knows its senders. Otherwise the chat's own role applies. */
  role?: Role;
  /** When it was written. The model is told if that was long ago. */
  createdAt?: number;
  /** The sender's own, handed back with the answer. The model and the journal's entries never see it. */
  metadata?: Json;
  /** The door that the journal records, when the bot itself is the sender: `scheduler`, `heartbeat`. */
  door?: string;
  /** Runs in a fresh session, which knows nothing of the chat's conversation. The answer goes to the chat. */
  isolated?: boolean;
  /** Becomes its origin's `quiet`: the model may answer with nothing. */
  quiet?: boolean;
  /** Its door will ask the same again, so a failed turn leaves no dead letter. An outage would only pile up copies. */
  disposable?: boolean;
};

/** What is refused is kept as a dead letter, and is taken if it is offered again once there is room. */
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
  /** Markdown, unless it is `plain`, as a command's result is. */
  text: string;
  plain?: boolean;
  /** The id of the inbound that it answers. */
  replyTo?: string;
  /** That inbound's. */
  metadata?: Json;
  /** For the chat's channel alone. */
  data?: Json;
  /** The session that it stems from, in whose audit the delivery is recorded and with which it is purged. */
  session?: string;
  /** The id of the `turn_start` entry that it stems from, for the audit. */
  turn?: string;
}

/** Lets a channel say how a failed delivery is to be treated. Any other error is retried with backoff. */
export class DeliveryError extends Error {
  override readonly name = "DeliveryError";
  /** The wait that the destination asked for. It uses up no attempt. */
  readonly retryAfterMs: number | undefined;
  /** Trying again cannot help. */
  readonly permanent: boolean;

  constructor(message: string, options: ErrorOptions & { retryAfterMs?: number; permanent?: boolean } = {}) {
    super(message, options);
    this.retryAfterMs = options.retryAfterMs;
    this.permanent = options.permanent ?? false;
  }
}

/** The part of a structured logger that the bot uses. */
export type Log = Record<"debug" | "info" | "warn" | "error", (facts: object, message: string) => void>;

/** A running bot, as one of its channels sees it. */
export interface ChannelHost {
  /** A command if the text is one, and otherwise a message. */
  parse(text: string): InputBody;
  /**
   * What it accepts is on disk once this resolves. Messages and commands are answered once, and notes keep their place
   * among them. Answers, cancels and immediate commands wait for nothing.
   */
  accept(inbound: Inbound): Promise<Acceptance>;
  /** Takes back what was accepted under this id in one of these chats, unless it has been started. */
  withdraw(id: string, among: (chat: Chat) => boolean): Promise<void>;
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
  /** Why it cannot work at the moment, if it cannot. A delivery that fails meanwhile uses up no attempt. */
  unready?(): string | undefined;
  /** The contents of the posts that carry an outbound. Without it there is one, the outbound itself. */
  parts?(outbound: Outbound): Json[] | Promise<Json[]>;
  /** Resolves to the destination's id for the post. It may be called again for a post that did arrive. */
  deliver(chat: Chat, post: QueuedPost, signal: AbortSignal): Promise<string>;
  /**
   * Sees a chat's session at work, with credentials masked, and a turn's end before its answer is posted. After a
   * restart it sees the entries of an unfinished turn again.
   */
  observe?(chat: Chat, followed: Followed, session: SessionContext): void | Promise<void>;
  /** A sender's present role, from a channel that sets `Inbound.role`. What they scheduled never has more. */
  roleOf?(chat: Chat, sender: string): Role;
  /** Whether it is known that nobody would read a post there. Such a chat gets no heartbeats or repeating tasks. */
  deserted?(chat: Chat): boolean;
  /** The chat that a thread belongs to, which gets the heartbeats for all its threads. */
  mainOf?(chat: Chat): Chat;
  /** Tells the people who run the bot about a problem. */
  alert?(text: string): Promise<void>;
  /** Tools, commands and hooks for its own chats. */
  features?: readonly Feature[];
}
