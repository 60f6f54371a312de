/** How long an interrupted tool or hook has to stop its processes and hand back what it has. */
export const GRACE_MS = 3000;

/** The reason of an abort that leaves the turn open, for the session's next owner to go on with. */
export const SUSPENDED: Error = new DOMException("The turn was suspended.", "AbortError");
