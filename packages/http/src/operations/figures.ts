import type { Work } from "./meter.ts";

/** Since the start. `ms` adds up the time of what is done: from its arrival, or for a post that of its delivery. */
export type Traffic = { done: number; retry: number; dead: number; ms: number };

export type QueueFigures = Traffic & { pending: number; processing?: number; deadLetter: number };

/** What the bot's parts report of themselves. It holds no text of a chat and no credential. */
export type PartFigures = {
  queue: Record<"inbound" | "outbound", QueueFigures>;
  arrived: Record<"accepted" | "duplicate" | "refused", number>;
  loadedChats: number;
  migrations: { version: number; name: string; appliedAt: number }[];
  scheduler?: { active: number; dispatched: number; maxDelayMs: number };
  heartbeat?: { enabled: boolean; scopes: Record<string, Record<"sent" | "skipped" | "failed", number>> };
  isolation?: { running: number; waiting: number; failures: number; openCircuits: string[] };
  mcpServers: { name: string; state: string }[];
  mcpReloads: { total: number; failures: number };
};

export type Figures = PartFigures & Work;
