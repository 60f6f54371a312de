import type { Journal, Log, PeerAddress, SessionContext } from "@cambium/protocol";
import type { ExternalJobs } from "../jobs/external.ts";
import type { Jobs } from "../jobs/feature.ts";
import type { Standing } from "../jobs/link.ts";

/** A bot that may give this one work. */
export interface Delegator {
  bot: string;
  /** The groups or names of the only tools that its jobs have. */
  tools?: readonly string[] | undefined;
  review?: boolean | undefined;
}

export interface PeersOptions {
  /** The bots that can be given work, by the name that the model uses. */
  delegates: Readonly<Record<string, PeerAddress>>;
  delegators: readonly Delegator[];
  /** The most jobs that other bots do for this one at a time. */
  maxActive: number;
  journal: Journal;
  log: Log;
  external: ExternalJobs;
  /** Both are asked about a loaded conversation. */
  jobsOf(session: SessionContext): Jobs | undefined;
  standingOf(session: SessionContext, door: string): Standing;
  /** Hides credentials. */
  mask(text: string): string;
}

export function isSameAddress(a: PeerAddress, b: PeerAddress): boolean {
  return a.transport === b.transport && a.channel === b.channel && a.bot === b.bot;
}
