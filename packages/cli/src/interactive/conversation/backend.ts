import type { Content, ContextFill, Cursor, Entry, Followed, Session, SessionContext } from "@cambium/protocol";
import type { CommandHelp } from "../input/completion.ts";

/** A session's port, and its state to read. The interface changes it only by submitting. */
export interface Conversation extends Session {
  readonly cursor: Cursor;
  readonly context: Pick<SessionContext, "info" | "state" | "journal" | "history">;
}

export interface Status {
  mode: string;
  planning: boolean;
  dryRun: boolean;
  tasks: readonly { text: string; status: "pending" | "in_progress" | "done" }[];
  context: ContextFill;
  /** How remote control stands, while it is on. */
  remote?: string | undefined;
}

/** What the interface needs from the packages that it does not import. It concerns the conversation last opened. */
export interface Backend {
  name: string;
  version?: string;
  /** Shown once, under the banner. */
  warnings: readonly string[];
  readonly commands: readonly CommandHelp[];
  isCommandLine(text: string): boolean;
  /** Called once the conversation is followed. */
  start(): Promise<void>;
  /** Opens another conversation in place of this one, which stays open if that fails. */
  open(id: string): Promise<Conversation>;
  status(): Promise<Status>;
  /** Ends remote control, if it is on. */
  disconnect(): Promise<void>;
  /** The interface has ended. */
  leave(): Promise<void>;
  /** Hides secrets in what is about to be shown. */
  mask(items: AsyncIterable<Followed>): AsyncIterable<Followed>;
  maskText(text: string): string;
  files(): Promise<string[]>;
  /** What an `@` mention adds to a message: nothing when it names no file. Rejects when the file cannot be sent. */
  attach(path: string): Promise<Content[]>;
  /** Told of each command typed here that succeeded. What it returns is shown. */
  afterCommand(line: string, end: Entry<"command_end">): Promise<string | undefined>;
}
