import type { SessionContext } from "@cambium/protocol";
import type { SiteOfSession } from "../site.ts";

export interface MemoryHost {
  siteOf: SiteOfSession;
  /** Makes a change to memory that the conversation itself shows, so the session's prompt need not follow it. */
  keepingPrompt<Result>(session: SessionContext, change: () => Result): Promise<Result>;
}

/** Memory goes into the prompts of other sessions, whose models may be ones that personal text must not reach. */
export function holdsPersonalText(session: SessionContext): boolean {
  return (
    Boolean(session.state.facts.personal_data) || (session.parent !== undefined && holdsPersonalText(session.parent))
  );
}
