import type { Json } from "./json.ts";
import type { SessionContext } from "./session.ts";

/** How every notice of delegation between bots begins, whatever its version. No conversation is shown one. */
export const PEER_NOTICE = "[cambium-job ";

/** Another bot, and where it is spoken to. */
export interface PeerAddress {
  transport: string;
  channel: string;
  bot: string;
}

/** Text that begins like a notice, from anyone. */
export interface PeerMessage {
  id: string;
  from: PeerAddress;
  text: string;
  /** Where an answer belongs, if the transport has threads. */
  thread?: string | undefined;
  /** Why it may not really be from its sender. */
  doubt?: string | undefined;
  /** Counts an answer to a stranger against the channel's limit, and says whether that allows one. */
  mayAnswer(): boolean;
}

export interface PeerPost {
  /** Posting a key to a thread again does nothing. */
  key: string;
  /** Sent as it is, in one piece. */
  text: string;
  thread?: string | undefined;
  /** The key of an earlier post, in whose thread it belongs once that has been sent. */
  follows?: string;
  /** The job that it stems from. */
  session?: string;
}

/** What a channel gives to delegation between bots. */
export interface PeerTransport {
  /** This bot's own id. */
  self: string;
  /** Rejects with the remedy if the bot could not be reached there, or would not be believed. */
  reach(bot: string, channel: string): Promise<PeerAddress>;
  /** On disk once this resolves. */
  send(to: PeerAddress, post: PeerPost): Promise<void>;
  /** The time by a clock that both bots can read, which their machines' need not agree with. */
  now(): number;
  /** Whether an answer would be heard at this moment. */
  online(): boolean;
  /** Runs `work` in the channel's conversation, or rejects with why that takes no jobs. */
  withConversation<T>(channel: string, work: (session: SessionContext) => Promise<T>): Promise<T>;
  /** Small durable notes. `undefined` removes one. */
  note(key: string): Json | undefined;
  notes(prefix: string): [key: string, value: Json][];
  setNote(key: string, value: Json | undefined): void;
}

/** Delegation between bots, as its channel sees it. */
export interface Peers {
  /** Before any job of an earlier run is taken up. */
  start(transport: PeerTransport): Promise<void>;
  /** After a crash or a rejection it is given the message again. */
  take(message: PeerMessage): Promise<void>;
  stop(): void;
}
