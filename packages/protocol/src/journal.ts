import type { BlobId, Content, Label } from "./content.ts";
import type { Cursor, Entry, EntryBody, EntryId, EntryType } from "./entry.ts";
import type { Answer } from "./gate.ts";
import type { Origin } from "./origin.ts";
import type { Outbox } from "./outbox.ts";
import type { SessionState } from "./state.ts";

export interface SessionInfo {
  id: string;
  /** The name that a person or a door knows it by. It moves to the new session when a conversation is cleared. */
  key: string | null;
  /** `main` for a conversation with people; otherwise what the child is for. */
  kind: string;
  cwd: string;
  head: EntryId | null;
  parent: { session: string; call: Label | null } | null;
  /** The start of its first input. */
  title: string;
  turns: number;
  createdAt: number;
  updatedAt: number;
}

export interface NewSession extends Pick<SessionInfo, "cwd"> {
  key?: string;
  /** Takes the key from the session that has it. Otherwise that session is returned and none is made. */
  takeKey?: boolean;
  kind?: string;
  parent?: NonNullable<SessionInfo["parent"]>;
  /** Makes a fork, which shares the history up to this entry without copying it. */
  from?: EntryId;
}

export type InputBody =
  /** During a turn, `steer` joins it before the next request and `queue` waits for its end. */
  | {
      type: "message";
      content: Content[];
      delivery?: "steer" | "queue";
      /** Goes on with the last turn, which failed. The model has its input already, so `content` is not used. */
      resumes?: boolean;
      /** Replies that earlier tries have had, which count towards the limit on turns. */
      steps?: number;
    }
  /** News for the model, such as the end of a background command. It never starts a turn. */
  | { type: "note"; text: string; topic?: string }
  | { type: "command"; line: string }
  | ({ type: "answer" } & Answer)
  | { type: "cancel" };

export type Submission = InputBody & {
  /** Submitting a key again does nothing, so a door can always retry. */
  key: string;
  origin: Origin;
};

export interface AppendOptions {
  /** Inbox rows to consume in the same transaction. Nothing is written if one of them was withdrawn. */
  consume?: readonly string[];
  /** Waits until the commit would survive a power cut. */
  sync?: boolean;
  /** Continues from this entry instead of the head. */
  parent?: EntryId;
}

export interface Checkpoint {
  version: number;
  cursor: Cursor;
  state: SessionState;
}

/** The sole right to append to a session. The operating system takes it back when the process dies. */
export interface Ownership {
  /** All or nothing. Resolves to `undefined` only when an input in `consume` is no longer waiting. */
  append(bodies: readonly EntryBody[], options?: AppendOptions): Promise<Entry[] | undefined>;
  /** A cache that saves replaying a long session. Losing it loses nothing, and a rewind removes it. */
  checkpoint(): Promise<Checkpoint | undefined>;
  saveCheckpoint(checkpoint: Checkpoint): Promise<void>;
  release(): Promise<void>;
}

export interface SearchQuery {
  /** Words, `"exact phrases"` and `prefix*`es. Nothing else is syntax, so any text is a valid query. */
  words: string;
  /** One of the words is enough. By default a passage must hold them all. */
  any?: boolean;
  /** Searches only the line of entries that ends here. */
  head?: EntryId;
  /** Searches only sessions of this kind, or in this directory. */
  kind?: string;
  cwd?: string;
  limit?: number;
}

export interface SearchHit {
  session: SessionInfo;
  entry: Entry;
  label: Label;
  /** The words around the match, on one line, and the number of the line that it is in. */
  excerpt: string;
  line: number;
}

/** What goes with a session when it is removed, and what shares its history. */
export interface Family {
  /** The session itself and then its children at any depth, oldest first. */
  sessions: SessionInfo[];
  /** The sessions whose history begins in one of those, directly or through another fork. */
  forks: SessionInfo[];
  /** The session in which its own history begins, if it is a fork. */
  origin: SessionInfo | undefined;
}

export interface Journal {
  create(session: NewSession): Promise<SessionInfo>;
  /** By key, or else by id. */
  find(keyOrId: string): Promise<SessionInfo | undefined>;
  /** Rejects when the key names another session. */
  rename(session: string, key: string): Promise<SessionInfo>;
  /** Latest first. It reads no entries. */
  list(filter?: { cwd?: string; kind?: string; parent?: string; limit?: number }): Promise<SessionInfo[]>;
  /** Rejects with `session_busy` while another owner lives. */
  own(session: string): Promise<Ownership>;
  /** Whether it has an owner at this moment, in any process. Asking neither waits nor stands in an owner's way. */
  owned(session: string): Promise<boolean>;

  /** The line of entries from the first to `head`, through forks and leaving out what was rewound. */
  branch<T extends EntryType = EntryType>(head: EntryId, types?: readonly T[]): AsyncIterable<Entry<T>>;
  /** What the session's owners appended after a cursor, in order. */
  after(session: string, cursor: Cursor, limit?: number): Promise<Entry[]>;
  /** The cursor of the journal's latest entry: follow from here to see only what is new. */
  cursor(): Promise<Cursor>;
  /** The entry that holds the passage with a label, in this session or the history it forked from. */
  labelled(session: string, label: Label): Promise<Entry | undefined>;
  /** The best matches among the latest passages that hold the words. It sees everything committed so far. */
  search(query: SearchQuery): Promise<SearchHit[]>;

  /** Durable once it resolves. `false` means that the key was already known. */
  submit(session: string, submission: Submission): Promise<boolean>;
  /** What waits for the owner, oldest first. */
  inbox(session: string): Promise<Submission[]>;
  /** `false` means that the owner has already taken it. */
  withdraw(session: string, key: string): Promise<boolean>;
  /** Calls back soon after any process adds to the session's entries or inbox, and now and then regardless. */
  watch(session: string, what: "entries" | "inbox", wake: () => void): () => void;

  putBlob(bytes: Uint8Array): Promise<BlobId>;
  getBlob(id: BlobId): Promise<Uint8Array>;
  outbox: Outbox;

  family(session: string): Promise<Family>;
  /** The sessions without a parent in which, and in whose children, nothing has happened since a time. */
  idle(since: number): Promise<SessionInfo[]>;
  /**
   * Removes sessions with their children, all or none, except for the history that remaining forks share. It rejects
   * with `session_busy` if one has an owner. `first` runs once none can get one; if it throws, nothing is removed.
   */
  remove(sessions: readonly string[], first?: (all: readonly SessionInfo[]) => Promise<void>): Promise<void>;
  /** Destroys what removed sessions have left in storage. Resolves to the backups that had to go with it. */
  scrub(): Promise<string[]>;
  close(): Promise<void>;
}
