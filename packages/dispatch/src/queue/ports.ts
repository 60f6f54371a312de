import type {
  Channel,
  Chat,
  Cursor,
  Database,
  Entry,
  Followed,
  Inbound,
  Journal,
  Log,
  Origin,
  Outbound,
  Role,
  Session,
  SessionContext,
} from "@cambium/protocol";
import type { BusSettings } from "./settings.ts";

export type End = Entry<"turn_end" | "command_end">;
export type Direction = "inbound" | "outbound";

/** A session that this process owns, with what it follows already masked. */
export interface ChatSession extends Session {
  readonly context: SessionContext;
  readonly cursor: Cursor;
  start(options: { continueTurn: boolean }): Promise<void>;
  /** Called between turns, with whoever the next message or command is from. */
  prepare(origin: Origin): Promise<void>;
  /** When a piece of a reply last reached it or one of its children. */
  heardAt(): number;
  hasJobs(): boolean;
  /** Whether it has to be opened again, under other settings, before it does more. */
  outdated(): boolean;
  interrupt(): void;
  close(options: { suspend: boolean }): Promise<void>;
}

/** The chat that a session works for. */
export interface Venue {
  chat: Chat;
  /** It is a run of its own, apart from the chat's conversation. */
  isolated: boolean;
}

/** What is about to be posted at the end of a turn or a command, or for a dead letter. */
export interface Verdict {
  /** Its key is the same when a crash makes the bot ask again. */
  outbound: Outbound;
  /** Absent when the work did not come through the queue. */
  inbound?: Inbound;
  /** Absent for a dead letter. */
  end?: End;
}

export type BotEvent = { chat: Chat } & (
  | { type: "arrived"; status: "accepted" | "duplicate" | "refused" }
  /** Someone has written in it, or registered it. This comes inside the transaction that records that. */
  | { type: "heard" }
  /** `ms` is the time since an inbound arrived, or that a delivery took. */
  | { type: "settled"; direction: Direction; outcome: "done" | "retry" | "dead"; ms: number }
  /** What happens in a chat's session from now on. Nothing is repeated after a restart. */
  | { type: "followed"; item: Followed; session: SessionContext }
);

export interface DeliveryRecord {
  posted(text: string, receipt: string | undefined): void;
  end(): void;
  fail(error: unknown): void;
}

/** What the dispatcher is given. */
export interface DispatchOptions {
  bus: BusSettings;
  db: Database;
  journal: Journal;
  log: Log;
  channel(name: string): Channel | undefined;
  /** Owns the session with this id, or a new one for the venue if there is none. */
  open(venue: Venue, id: string | null): Promise<ChatSession>;
  isImmediate(chat: Chat, line: string): boolean;
  /** Asked as an inbound's turn starts. */
  roleOf(chat: Chat, inbound: Inbound): Role;
  /** Whether to post it. */
  review(verdict: Verdict): Promise<boolean>;
  /** Hides credentials in what did not come through a session. */
  mask(text: string): string;
  audit(start: {
    session: string | null;
    door: string;
    destination: string;
    action: "send" | "edit";
    text: string;
  }): DeliveryRecord;
  emit(event: BotEvent): void;
}
