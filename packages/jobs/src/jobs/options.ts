import type { ChildProcess } from "node:child_process";
import type { Journal, ModelRef, SessionContext } from "@cambium/protocol";
import type { Standing } from "./link.ts";
import type { EditChoice, JobSettings } from "./settings.ts";

export interface Budget {
  charge(tokens: number, costUsd: number | null): void;
  exhausted(): string | undefined;
}

/** What the program that holds the conversations gives to its jobs. */
export interface JobsOptions {
  settings: JobSettings;
  journal: Journal;
  env: Readonly<Record<string, string | undefined>>;
  /** The limits of the run, which its jobs draw on too. */
  budget: Budget;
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
