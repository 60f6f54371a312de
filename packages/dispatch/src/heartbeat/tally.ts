/** `run` is whether a chat's turn was queued, and `delivery` whether its reply was posted. */
export type Scope = "run" | "delivery";

export type Skip =
  "inactive_hours" | "no_prompt" | "no_reader" | "idle" | "busy" | "unfinished" | "empty" | "ack" | "duplicate";

/** Since the start. */
export interface HeartbeatCounts {
  scopes: Record<Scope, Record<"sent" | "skipped" | "failed", number>>;
  skips: Partial<Record<Skip, number>>;
}

export function emptyCounts(): HeartbeatCounts {
  const none = () => ({ sent: 0, skipped: 0, failed: 0 });
  return { scopes: { run: none(), delivery: none() }, skips: {} };
}

export function count({ scopes, skips }: HeartbeatCounts, scope: Scope, outcome: "sent" | "failed" | Skip): void {
  if (outcome === "sent" || outcome === "failed") {
    scopes[scope][outcome]++;
    return;
  }
  scopes[scope].skipped++;
  skips[outcome] = (skips[outcome] ?? 0) + 1;
}
