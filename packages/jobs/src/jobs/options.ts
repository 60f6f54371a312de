import type { ChildProcess } from "node:child_process";
import type { Entry, Journal, ModelRef, Origin, SessionContext } from "@cambium/protocol";
import type { Intake } from "./desk.ts";
import type { Job } from "./job.ts";
import type { Standing } from "./link.ts";
import type { EditChoice, JobSettings } from "./settings.ts";

export interface Budget {
  charge(tokens: number, costUsd: number | null): void;
  exhausted(): string | undefined;
}

/** What a program with many lasting conversations, such as a bot, adds to its jobs. */
export interface Rooms {
  /** What a doer starts from, where that is not the conversation's own model and effort. */
  doerOf(session: SessionContext): Promise<{ model: ModelRef; effort?: string } | undefined>;
  /** Finds another conversation by what a person calls it, or by its key. */
  find(room: string): Promise<SessionContext>;
  /** The key of the private conversation that a job's reports were moved to, if they were. */
  sidebarOf(id: string): string | undefined;
  /** The jobs that run under a conversation's own configuration. */
  intakeOf(session: SessionContext): Intake | undefined;
  /** The jobs that are queued or running under any of the program's configurations, and how many it allows. */
  load(): { active: number; limit: number };
  /** The ids of the external jobs that are under way. */
  external(): string[];
  /** Sees a job as it starts, and after each of its entries. It takes the place of the notices. */
  observe(job: Job, entry?: Entry): Promise<void>;
}

/** What the program that holds the conversations gives to its jobs. */
export interface JobsOptions {
  settings: JobSettings;
  journal: Journal;
  rooms?: Rooms | undefined;
  env: Readonly<Record<string, string | undefined>>;
  /** The limits of the conversation, and of whoever asked, which their jobs draw on too. */
  budgetOf(session: SessionContext, origin: Origin): Budget;
  /** The configured turn limit. */
  maxTurns: number | undefined;
  /** The names of the session's tools that a worker can have. */
  toolsOf(session: SessionContext): string[];
  editPolicyOf(session: SessionContext): EditChoice;
  standingOf(session: SessionContext, door: string): Standing;
  select(wanted: Partial<ModelRef>, current: ModelRef): Promise<ModelRef>;
  /** Starts a worker with an IPC channel, and sends it what it needs to run the job. */
  launch(id: string, session: SessionContext, standing: Standing): Promise<ChildProcess>;
}
