import type { CommandResult } from "./command.ts";
import type { BlobId, Content, Label, ReplyBlock } from "./content.ts";
import type { ErrorCode, ProviderFailure } from "./errors.ts";
import type { Answer, Question } from "./gate.ts";
import type { Json } from "./json.ts";
import type { Message } from "./message.ts";
import type { Origin } from "./origin.ts";
import type { ModelRef, StopReason, ToolSpec } from "./provider.ts";
import type { Display } from "./tool.ts";
import type { Usage } from "./usage.ts";

export type EntryId = string;

/** The position of an entry among all entries of a journal. It only grows. */
export type Cursor = number;

/** The fixed start of every request. A second one is a refresh, and breaks the provider's cache. */
export interface Setup {
  type: "setup";
  system: string;
  tools: ToolSpec[];
}

/** What a session remembers about how it runs. `null` returns a setting to its configured value. */
export interface SessionSettings {
  model: ModelRef;
  /** The project directory. */
  cwd: string;
  /** Where Cambium had been started when `/cd` chose `cwd`. Resuming from there keeps the choice. */
  movedFrom?: string | null;
  dryRun?: boolean;
  effort?: string | null;
  thinking?: string;
  /** The output budget of one reply. Changing it forgets the budgets learned from cut-off replies. */
  maxTokens?: number | null;
}

export interface SettingsChange {
  type: "settings";
  change: Partial<SessionSettings>;
}

export interface TurnStart {
  type: "turn_start";
  /** The idempotency key of the input that started the turn. */
  key: string;
  origin: Origin;
  /** It goes on with a turn that failed, and so has no input of its own. */
  resumes?: boolean;
  /** Replies that earlier tries at the same input have had. */
  steps?: number;
}

export interface Input {
  type: "input";
  label: Label;
  key: string;
  origin: Origin;
  content: Content[];
}

/** Something the runtime tells the model. It travels in the user role and grants nothing. */
export interface Note {
  type: "note";
  label: Label;
  text: string;
  pinned?: boolean;
  /** What it is for, so that the feature that wrote it can find it again. */
  topic?: string;
}

export interface Reply {
  type: "reply";
  label: Label;
  model: ModelRef;
  blocks: ReplyBlock[];
  stop: StopReason | "interrupted";
  usage: Usage;
  /** The larger output budget that this reply needed, reused for its model from here on. */
  learnedMaxTokens?: number;
}

/** Usage that has no reply in this session: a child's, or that of a reply that was cut off and asked for again. */
export interface Spend {
  type: "spend";
  cause: string;
  usage: Usage;
}

export interface Asked extends Question {
  type: "question";
}

export interface Answered extends Answer {
  type: "answer";
  origin: Origin;
}

/** Committed before a call runs. After a crash, only calls that have one are of unknown outcome. */
export interface CallStart {
  type: "call_start";
  call: Label;
  /** Who let it run: a rule, the monitor or a person. */
  allowedBy: string;
}

export type CallOutcome =
  | "ok"
  | "error"
  /** The gate or a person said no. */
  | "refused"
  /** It never started: a dry run, or the turn ended first. */
  | "skipped"
  | "interrupted"
  /** The process died while it ran. */
  | "unknown";

export interface Result {
  type: "result";
  call: Label;
  name: string;
  outcome: CallOutcome;
  /** What the model reads, within the tool's cap. */
  content: Content[];
  /** The whole text, when `content` holds only its head and tail. */
  full?: BlobId;
  display?: Display;
  /** Folding leaves a pinned result whole. A string names a slot, in which only the newest result stays pinned. */
  pinned?: boolean | string;
  refusal?: { by: string; hint?: string };
}

/** *These entries now read as this.* */
export interface Change {
  /** `rN` is a call together with its result; `mN` is a reply's prose alone. */
  targets: Label[];
  /** What stands in their place. Without it they are dropped. */
  as?:
    | { kind: "note"; label: Label; text: string; pinned?: boolean; topic?: string; before?: Label }
    /** The first target stays where it is, with this text. For a call, the text replaces its result. */
    | { kind: "text"; text: string };
}

/** The one way to alter what the model has already seen. Originals stay in the journal. */
export interface Edit {
  type: "edit";
  /** What made it: `fold`, `model`, `summary`, `user`, `stale_thinking`… */
  reason: string;
  changes: Change[];
  /** Drops all thinking, not only that after the first change. */
  dropThinking?: boolean;
  /** Takes back an earlier edit: the messages from the index `from` on are replaced by these. It allows no `changes`. */
  restore?: { undoes: EntryId; from: number; messages: Message[] };
  /** The estimated size of the prompt on either side of the edit. */
  tokens?: { before: number; after: number };
}

export type TurnStatus = "done" | "incomplete" | "cancelled" | "failed";

export interface TurnEnd {
  type: "turn_end";
  /** The keys of every input that the turn took, steering included. */
  keys: string[];
  status: TurnStatus;
  /** The final answer, or the last progress when the turn did not get that far. */
  text: string;
  /** Why it stopped short, and how to go on. */
  reason?: string;
  error?: { code: ErrorCode; kind?: ProviderFailure };
  usage: Usage;
  refused: number;
}

export interface CommandStart {
  type: "command";
  key: string;
  origin: Origin;
  line: string;
}

export interface CommandEnd extends Omit<CommandResult, "director"> {
  type: "command_end";
  key: string;
  /** What children spent while it ran outside any turn. */
  usage?: Usage;
}

/** The first entry after a rewind. Its parent is the entry returned to; it carries over what must not go back. */
export interface Rewind {
  type: "rewind";
  /** The head that was left. Rewinding to it undoes this rewind. */
  from: EntryId;
  counters: Counters;
  usage: Usage;
  settings: SessionSettings;
}

/** The highest number given to each kind of label. */
export type Counters = Record<"u" | "m" | "r" | "n", number>;

/** A fact that a feature keeps, such as a snapshot or the task list. The model never sees it. */
export interface Fact {
  type: "fact";
  kind: string;
  data: Json;
}

export type EntryBody =
  | Setup
  | SettingsChange
  | TurnStart
  | Input
  | Note
  | Reply
  | Spend
  | Asked
  | Answered
  | CallStart
  | Result
  | Edit
  | TurnEnd
  | CommandStart
  | CommandEnd
  | Rewind
  | Fact;

export interface EntryMeta {
  id: EntryId;
  parent: EntryId | null;
  cursor: Cursor;
  /** Milliseconds since the epoch. */
  at: number;
}

export type EntryType = EntryBody["type"];
export type Entry<T extends EntryType = EntryType> = Extract<EntryBody, { type: T }> & EntryMeta;
