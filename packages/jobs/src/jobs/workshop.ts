import {
  type Cursor,
  exchange,
  type Feature,
  type Journal,
  type Origin,
  type Session,
  type SessionContext,
  type TurnEnd,
} from "@cambium/protocol";
import type { Lock } from "./checkout.ts";
import type { JobSpec } from "./job.ts";
import type { Link } from "./link.ts";
import type { Variables } from "./resume-point.ts";
import type { JobSettings } from "./settings.ts";

/** A started session that the worker owns. */
export interface Seat extends Session {
  readonly context: SessionContext;
  readonly cursor: Cursor;
  interrupt(): void;
  close(): Promise<void>;
}

export interface Doer extends Seat {
  /** What an incomplete turn left in `run_js`. Throws if that could not be saved. */
  variables(): Variables | undefined;
  /** Ends its background commands, and keeps the session. */
  stopPrograms(): Promise<void>;
  /** The diff between the snapshots around each attempt. */
  changes(): Promise<string>;
  withholds(path: string): boolean;
  /** Why a reviewer could not run a command, if so. */
  obstacle(): Promise<string | undefined>;
}

/** What a worker's process gives the job: sessions of the one loop, wired by whoever knows the implementations. */
export interface Workshop {
  journal: Journal;
  link: Link;
  settings: JobSettings;
  /** Absent when the program that started the job holds the checkout for it. */
  lock: Lock | undefined;
  /** Where a directory outside git has its lock. */
  lockFolder: string;
  /** A private directory that goes with the process, however that ends. */
  scratch(): string;
  openDoer(spec: JobSpec, feature: Feature, variables: Variables | undefined): Promise<Doer>;
  openReviewer(
    spec: JobSpec,
    options: { cwd: string; canRun: boolean; system: string; feature: Feature },
  ): Promise<Seat>;
}

/** One turn, which a halt interrupts. */
export async function work(seat: Seat, origin: Origin, text: string, halted: AbortSignal): Promise<TurnEnd> {
  const message = { type: "message" as const, key: "task", origin, content: [{ type: "text" as const, text }] };
  halted.addEventListener("abort", seat.interrupt);
  try {
    // A halt that comes before the turn has started would find nothing to stop.
    const end = await exchange(seat, seat.cursor, message, ({ type }) => {
      if (type === "turn_start" && halted.aborted) seat.interrupt();
    });
    return end as TurnEnd;
  } finally {
    halted.removeEventListener("abort", seat.interrupt);
  }
}
