import type { Label } from "./content.ts";
import type { Director } from "./director.ts";
import type { Counters, Cursor, Entry, EntryBody, EntryId, EntryType, TurnEnd } from "./entry.ts";
import type { Feature } from "./feature.ts";
import type { Gate } from "./gate.ts";
import type { Journal, SessionInfo, Submission } from "./journal.ts";
import type { Origin } from "./origin.ts";
import type { ModelInfo, ModelRef } from "./provider.ts";
import type { SessionState } from "./state.ts";
import type { Tool } from "./tool.ts";
import type { Transient } from "./transient.ts";

export type Followed = Entry | Transient;

/** The one port that every door uses, whether or not its process owns the session. */
export interface Session {
  readonly id: string;
  submit(submission: Submission): Promise<boolean>;
  /** Entries after the cursor, then new ones as they come, with transients when the owner is in this process. */
  follow(after: Cursor, signal?: AbortSignal): AsyncIterable<Followed>;
}

export interface ChildOptions {
  /** What it is for: `subagent`, `monitor`, `summary`… */
  kind: string;
  /** The parent's call that it serves. */
  call?: Label;
  system?: string;
  model?: ModelRef;
  effort?: string;
  thinking?: string;
  /** Names from the parent's tools; any other is an error. All of them by default. */
  tools?: readonly string[];
  /** Tools that only the child has, such as the one it reports with. They pass the parent's gate like any other. */
  ownTools?: readonly Tool[];
  /** The parent's by default. */
  features?: readonly Feature[];
  /** A second gate, which can only tighten what the parent's decides. */
  gate?: Pick<Gate, "decide">;
  maxTurns?: number;
  /** Directs each of its turns. */
  director?: Director;
  /** Whose authority it has: by default that of the parent's running turn. */
  origin?: Origin;
  /** Interrupting the parent leaves it running. Closing the parent still ends it. */
  detached?: boolean;
}

/** A session that the same loop runs for a parent: it shares the parent's budget, asks nobody, and ends with it. */
export interface ChildSession extends Session {
  readonly context: SessionContext;
  run(prompt: string, signal?: AbortSignal): Promise<TurnEnd>;
  close(): Promise<void>;
}

/** A session from the inside, as its tools, commands, gate and features see it. */
export interface SessionContext {
  readonly info: SessionInfo;
  readonly parent: SessionContext | undefined;
  /** Always current. */
  readonly state: SessionState;
  readonly journal: Journal;
  /** The tools that may be called now. */
  readonly tools: readonly Tool[];
  /** The same, with those that a director withholds from the running turn. A person's command may hand these on. */
  readonly standingTools: readonly Tool[];
  /** Describes the session's model, or another. */
  describeModel(model?: ModelRef): Promise<ModelInfo>;
  /** Validates any edit, commits, and extends the state. */
  append(bodies: readonly EntryBody[], options?: { sync?: boolean }): Promise<Entry[]>;
  /** A label that has never been given out. */
  nextLabel(kind: keyof Counters): Label;
  /** Tells the model something before its next request. Safe at any moment. */
  note(text: string): Promise<void>;
  emit(event: Transient): void;
  /** The current branch, oldest first. */
  history<T extends EntryType = EntryType>(types?: readonly T[]): AsyncIterable<Entry<T>>;
  /**
   * Continues from an earlier entry, or from a head that a rewind left. Only between turns.
   * `carried` is appended in the same transaction.
   */
  rewind(to: EntryId, carried?: readonly EntryBody[]): Promise<void>;
  spawn(options: ChildOptions): Promise<ChildSession>;
}

/** The conversation that a session serves. */
export function topOf(session: SessionContext): SessionContext {
  return session.parent ? topOf(session.parent) : session;
}
