import type { Label, SessionContext } from "@cambium/protocol";
import type { SiteOfSession } from "../site.ts";

export interface MemoryHost {
  siteOf: SiteOfSession;
  /**
   * Makes a change to memory without the session's prompt following it, for as long as the context holds `shownBy`:
   * the call or note that tells the model of the change.
   */
  keepingPrompt<Result>(session: SessionContext, shownBy: Label | undefined, change: () => Result): Promise<Result>;
}

/** Memory goes into the prompts of other sessions, whose models may be ones that personal text must not reach. */
export function holdsPersonalText(session: SessionContext): boolean {
  return (
    Boolean(session.state.facts.personal_data) || (session.parent !== undefined && holdsPersonalText(session.parent))
  );
}
