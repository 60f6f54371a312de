import type {
  Change,
  Chat,
  Command,
  Entry,
  JobUpdate,
  Journal,
  Log,
  Message,
  Origin,
  Peers,
  Question,
  RequestMoment,
  SessionContext,
  ToolContext,
} from "@cambium/protocol";
import type { MatrixClient } from "./client/port.ts";
import type { MatrixSettings } from "./settings.ts";

/** A delegated job, as far as rooms need to know it. */
export interface RoomJob {
  id: string;
  state: JobUpdate["state"];
  /** It has its outcome, and any review that is due. */
  finished: boolean;
  question?: Question | undefined;
  outcome?: { text: string; reason?: string | undefined } | undefined;
  /** It has read personal files. */
  personal: boolean;
  spec: {
    task: string;
    origin: Origin;
    /** The keys of the conversation that asked, and of the one whose project it works in if that is another. */
    askedIn?: string | undefined;
    room?: string | undefined;
    /** Set if another bot asked for it, and is sent its result in the room. */
    principal?: object | undefined;
    /** The job that this one resumes. */
    continues?: string | undefined;
    /** Set if no worker of this bot runs it. */
    external?: { kind: string } | undefined;
  };
}

/** The job ledger. */
export interface JobLedger {
  /** `listener` sees each job as it starts, and after each of its entries. */
  listen(listener: (job: RoomJob, entry?: Entry) => Promise<void>): void;
  /** The truth about a job: one whose process is gone becomes indeterminate. */
  settle(id: string): Promise<RoomJob | undefined>;
  /** Starts a job that an earlier run left queued, or goes on with an external one. */
  takeUp(job: RoomJob, session: SessionContext): Promise<void>;
  /** Tells the conversation that asked this, in place of how the job ends. */
  forestall(id: string, text: string): Promise<void>;
  /** Its outcome, report and review, as Markdown. */
  account(id: string): Promise<string>;
}

/** What the channel is given. It names no implementation. */
export interface MatrixOptions {
  settings: MatrixSettings;
  connect(log: Log): Promise<MatrixClient>;
  journal: Journal;
  jobs: JobLedger;
  /** Opens the job that puts a question to another conversation, or finds the one that already does. */
  consult(question: string, destination: SessionContext, asker: ToolContext): Promise<{ id: string; reused: boolean }>;
  peers: Peers;
  /** The shared registry, as a conversation has it. */
  commands(chat: Chat): Promise<readonly Command[]>;
  /** The name and arguments of a line such as `/model fast`. */
  parseCommand(line: string): { name: string; args: string } | undefined;
  /** Writes a conversation's summary again, if it may hold what `withdrawal` takes out of a view. */
  resummarise(moment: RequestMoment, withdrawal: (messages: readonly Message[]) => Change[]): Promise<void>;
  /** Hides credentials in the entries of one job. It learns from what it sees. */
  createMask(): (entry: Entry) => Entry;
  /** Resolves to the media type that the bytes really have, or rejects with why no model can be shown them. */
  checkImage(bytes: Buffer, name: string): Promise<string>;
  /** Whether a file, its links resolved, holds credentials or configuration, or is denied. */
  withholds(path: string, session: SessionContext): boolean;
  /** Every credential known so far. */
  secrets(): readonly string[];
}
