import type { Work } from "./meter.ts";

export type QueueFigures = {
  pending: number;
  processing: number;
  deadLetter: number;
};

/** What the bot's parts report of themselves. It holds no text of a chat and no credential. */
export type PartFigures = {
  queue: Record<"inbound" | "outbound", QueueFigures>;
  scheduler?: { active: number; dispatched: number; maxDelayMs: number };
  heartbeat?: { enabled: boolean; scopes: Record<string, Record<"sent" | "skipped" | "failed", number>> };
  isolation?: { running: number; waiting: number; failures: number; openCircuits: string[] };
  mcpServers: { name: string; state: string }[];
  mcpReloads: { total: number; failures: number };
};

export type Figures = PartFigures & Work;
