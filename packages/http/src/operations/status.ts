import type { Figures } from "./figures.ts";
import type { Objective } from "./slo.ts";

export type Phase = "starting" | "running" | "stopping";

/** What `/status` answers, and what `/metrics` is made from. */
export type Status = Figures & {
  version: string;
  phase: Phase;
  uptimeMs: number;
  ready: boolean;
  /** Why it is not ready. */
  problems: string[];
  slo: Objective[];
};
