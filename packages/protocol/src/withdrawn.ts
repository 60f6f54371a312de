import type { SessionState } from "./state.ts";

/** The kind of the fact that lists the messages which were deleted where they were said. */
export const WITHDRAWN = "withdrawn";

/** By label, what is left of each. Whatever reads the journal for a model or a search gives this instead. */
export type Withdrawn = Readonly<Record<string, string>>;

export function withdrawnIn({ facts }: SessionState): Withdrawn {
  return (facts[WITHDRAWN] ?? {}) as Withdrawn;
}
