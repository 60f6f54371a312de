import type { McpServer } from "@agentclientprotocol/sdk";
import type { BlobId, Command, Cursor, Entry, ImageBlock, Session, SessionInfo } from "@cambium/protocol";

/** What the protocol needs from the packages that it does not import. */
export interface Backend {
  version: string;
  /** The approval modes, each with what it does. */
  modes: Readonly<Record<string, string>>;
  /** Rejects with `not_found` for an id that names no saved session. */
  open(opening: Opening): Promise<Conversation>;
  /** Saved conversations, latest first, with their titles masked. */
  list(cwd: string | undefined): Promise<SessionInfo[]>;
  isCommandLine(text: string): boolean;
  /** For an error that no conversation can mask. */
  mask(text: string): Promise<string>;
}

export interface Opening {
  /** Absent for a new session. */
  id?: string;
  cwd: string;
  addDirs: readonly string[];
  mcpServers: readonly McpServer[];
}

export interface Status {
  mode: string;
  planning: boolean;
  tasks: readonly { text: string; status: "pending" | "in_progress" | "done" }[];
  context: { tokens: number; limit: number | null };
  costUsd: number | null;
}

/** What one of the editor's threads talks to. All that it gives out is masked, except questions. */
export interface Conversation {
  /** What the editor knows it by. It stays the same when a command moves on to another session. */
  readonly id: string;
  readonly session: Session;
  /** The session's latest entry. */
  readonly cursor: Cursor;
  readonly cwd: string;
  readonly commands: readonly Command[];
  readonly warnings: readonly string[];
  /** Starts acting on input. It is called again after each move. */
  start(): Promise<void>;
  history(): AsyncIterable<Entry>;
  status(): Promise<Status>;
  /** Takes up another session in place of this one, which stays open if that fails. */
  move(to: string): Promise<void>;
  /** Rejects what a model would reject. */
  storeImage(bytes: Buffer, name: string): Promise<ImageBlock>;
  readBlob(id: BlobId): Promise<Uint8Array>;
  mask(text: string): string;
  /** Interrupts what runs, records its end and stops the session's programs. */
  close(): Promise<void>;
}
