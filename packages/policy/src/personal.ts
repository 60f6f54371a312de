import type { SessionContext } from "@cambium/protocol";
import { lineageOf } from "./lineage.ts";

/** The fact that moves a session to the local model. */
export const PERSONAL_DATA = "personal_data";

/** What a child reads reaches its parents in its report, so they are marked too. */
export async function markPersonal(session: SessionContext, path: string): Promise<void> {
  for (const each of lineageOf(session)) {
    if (!each.state.facts[PERSONAL_DATA]) await each.append([{ type: "fact", kind: PERSONAL_DATA, data: { path } }]);
  }
}
