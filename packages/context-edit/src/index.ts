import type { Change, Journal, Message, RequestMoment, SearchQuery } from "@cambium/protocol";
import type { Matches } from "./commands/search.ts";
import type { ContextSettings } from "./settings.ts";

export { contextFeature } from "./feature.ts";
export type { ContextOptions } from "./options.ts";
export { describeContextPolicy, inheritedEditPolicy } from "./policy.ts";
export { type ContextSettings, contextSettings, type EditPolicy } from "./settings.ts";
export { vaultPagesOf } from "./vault-pages.ts";

/**
 * Writes the summary again from the originals, if it was made while something that is now withdrawn still stood.
 * `withdrawal` gives the changes that take out of a view whatever its authors have taken back.
 */
export async function resummarise(
  moment: RequestMoment,
  withdrawal: (messages: readonly Message[]) => Change[],
  settings: ContextSettings,
): Promise<void> {
  return (await import("./summary/resummarise.ts")).resummarise(moment, withdrawal, settings);
}

/** What `/search` shows, for a program that has a journal and no session. */
export async function searchConversations(journal: Journal, query: SearchQuery): Promise<Matches> {
  return (await import("./commands/search.ts")).searchConversations(journal, query);
}
