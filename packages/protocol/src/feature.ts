import type { Command } from "./command.ts";
import type { CallBlock } from "./content.ts";
import type { TurnEnd } from "./entry.ts";
import type { ProviderError } from "./errors.ts";
import type { Effect } from "./gate.ts";
import type { SessionContext } from "./session.ts";
import type { Tool, ToolContext, ToolOutput } from "./tool.ts";

export interface RequestMoment {
  session: SessionContext;
  signal: AbortSignal;
  /** Set when the provider has just refused this request as too large. It is sent again if the view changes. */
  overflow?: ProviderError;
}

export interface AllowedCall {
  call: CallBlock;
  effects: readonly Effect[] | undefined;
  context: ToolContext;
}

/**
 * What a package adds to a session. The three hooks are the loop's only seams. Children share their parent's
 * features, so anything kept per session is keyed by the session that a hook is given, or is a fact in its journal.
 */
export interface Feature {
  tools?: readonly Tool[];
  commands?: readonly Command[];
  /** Takes tools away from a session, whichever feature they come from. */
  offers?(tool: Tool, session: SessionContext): boolean;
  /** Every call has its result here, so this is where the view may be edited. */
  beforeRequest?(moment: RequestMoment): Promise<void>;
  aroundCall?(allowed: AllowedCall, run: () => Promise<ToolOutput>): Promise<ToolOutput>;
  /** Runs just before the turn's end is recorded, however it ended. A failure here is only a notice. */
  afterTurn?(end: TurnEnd, session: SessionContext): Promise<void>;
  /** Releases what the feature holds for a session, or for one of its children. */
  close?(session: SessionContext): Promise<void>;
}
