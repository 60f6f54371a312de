import type { Entry } from "./entry.ts";
import type { Decision, GateRequest } from "./gate.ts";
import type { Attempt, Sending } from "./provider.ts";

/** Watches one session from its opening to its close. It can change nothing, and must neither throw nor wait. */
export interface Observer {
  /** After the commit, and before any follower sees it. */
  entry(entry: Entry): void;
  decision(request: GateRequest, decision: Decision): void;
  sending(sending: Sending): void;
  attempt(attempt: Attempt): void;
  /** The session's children have closed, and its ownership is released once this resolves. */
  close(): Promise<void>;
}
