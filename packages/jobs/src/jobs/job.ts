import type {
  BlobId,
  Cursor,
  EntryId,
  JobUpdate,
  Json,
  ModelRef,
  Origin,
  PeerAddress,
  Question,
  TurnStatus,
  Usage,
} from "@cambium/protocol";
import type { EditChoice } from "./settings.ts";

/** All that is settled when a job is asked for. It is the first fact of the job's session. */
export interface JobSpec {
  id: string;
  task: string;
  /** The end of the conversation, where the job was to see it. */
  background?: string;
  review: boolean;
  /** Who asked. The job has their authority. */
  origin: Origin;
  /** The key of the conversation that asked, which outlasts a `/clear`. */
  askedIn?: string;
  /** The key of the conversation whose directory and doer it uses, if that is another. */
  room?: string;
  /** How long each of its requests waits, if not as configured. */
  approvalTimeoutSec?: number;
  /** The directory of the conversation, and the one that the job works in. They differ in a worktree. */
  project: string;
  cwd: string;
  branch?: string;
  model: ModelRef;
  effort?: string;
  tools: string[];
  limits: { max_turns: number; max_cost?: number; max_total_tokens?: number };
  contextEdit: EditChoice;
  /** The agent of the tree that does it, in that agent's sandbox, and the one whose plan it is part of. */
  agent?: { name: string; session: string; under: string };
  /** The incomplete attempt that this one goes on from. */
  continues?: string;
  /** Set if no worker of this program runs it. Its tools and limits then mean nothing. */
  external?: External;
  /** Set if another bot asked for it. */
  principal?: Principal;
  /** The groups or names of the only tools that it has, those of MCP servers included. */
  only?: readonly string[];
}

/** The bot that asked for a job, its own id for that, and the thread in which it is answered. */
export interface Principal extends PeerAddress {
  job: string;
  thread?: string | undefined;
}

/** Another bot's work, or a question to another conversation, with whatever that kind needs to keep. */
export interface External {
  kind: "remote" | "consultation";
  /** Who does it, for its account. */
  by?: string | undefined;
  data: Json;
}

/** What happens to an external job before its end. With `dispatched` it is running. */
export type Mark = "dispatched" | "acknowledged" | "probed" | "cancelling";

/** Where an incomplete attempt stopped. */
export interface ResumePoint {
  entry: EntryId;
  /** The `run_js` variables that could be saved, and the names of those that could not. */
  variables?: { blob: BlobId; kept: string[]; omitted: string[] };
}

export interface Outcome {
  state: TurnStatus | "indeterminate";
  /** The report, or the last progress. */
  text: string;
  reason?: string;
  usage: Usage;
  resume?: ResumePoint;
}

export interface Review {
  /** `none`: the reviewer stopped without giving one. */
  verdict: "approve" | "request_changes" | "none";
  text: string;
  usage: Usage;
}

export type JobState = JobUpdate["state"];

/** A job as its session's entries describe it. */
export interface Job {
  id: string;
  /** The id of the conversation that asked for it. */
  parent: string;
  createdAt: number;
  spec: JobSpec;
  state: JobState;
  outcome?: Outcome;
  review?: Review;
  /** Nothing more will happen: it has its outcome, and any review that is due. */
  finished: boolean;
  /** Of this attempt so far, with its review. */
  usage: Usage;
  calls: number;
  refused: number;
  /** The doer's latest prose. */
  progress: string;
  question?: Question;
  /** When each last happened. */
  marks: Partial<Record<Mark, number>>;
  /** It has read personal files, so its text may go only to a local model. */
  personal: boolean;
  cursor: Cursor;
}

/** The facts that make up the ledger, by kind. */
export interface LedgerFacts {
  job: JobSpec;
  /** Committed before the first request. From here on the job is never run again. */
  job_start: true;
  /** With the counts, so that the facts alone describe a finished job. */
  job_outcome: Outcome &
    Pick<Job, "calls" | "refused"> & {
      /** Whether a review follows, where whoever did the job decides that. */
      reviewDue?: boolean;
    };
  job_mark: Mark;
  job_review: Review;
}
