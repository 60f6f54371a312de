import type { TurnEnd } from "./entry.ts";
import type { Tool } from "./tool.ts";

export type Ending = Pick<TurnEnd, "status" | "reason" | "error"> & Partial<Pick<TurnEnd, "text">>;

/**
 * Gives a turn other tools and another idea of when it is over. It lives in memory only, so a turn that is taken up
 * after a crash is an ordinary one.
 */
export interface Director {
  /** Aborting it interrupts the turn. */
  signal?: AbortSignal;
  /** It has caps of its own, which take the place of the door's default limit on turns. A configured limit holds. */
  capped?: boolean;
  /** It can only take tools away. */
  offers?(tool: Tool): boolean;
  /**
   * Asked before each request, and when the model has `finished`. An ending ends the turn. A text is a note for the
   * model, which then goes on even if it had finished, within the session's own limits.
   */
  next(finished: boolean, signal: AbortSignal): Promise<Ending | string | undefined>;
  /** Has the last word on the turn, however it ended. */
  conclude?(end: TurnEnd): Promise<Ending>;
}
