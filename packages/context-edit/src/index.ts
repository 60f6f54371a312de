import type { Journal, SearchQuery } from "@cambium/protocol";
import type { Matches } from "./commands/search.ts";

export { contextFeature } from "./feature.ts";
export type { ContextOptions } from "./options.ts";
export { describeContextPolicy, inheritedEditPolicy } from "./policy.ts";
export { recall } from "./recall.ts";
export { type ContextSettings, contextEditSchema, contextSettings, type EditPolicy } from "./settings.ts";

/** What `/search` shows, for a program that has a journal and no session. */
export async function searchConversations(journal: Journal, query: SearchQuery): Promise<Matches> {
  return (await import("./commands/search.ts")).searchConversations(journal, query);
}
