import type { Label } from "./content.ts";

/** What followers in the owner's process see as it happens. None of it is stored. */
export type Transient =
  | { type: "delta"; kind: "text" | "thinking"; text: string }
  /** The deltas since the last entry belong to an attempt that was abandoned. */
  | { type: "discard" }
  | { type: "retry"; attempt: number; waitMs: number; reason: string }
  | { type: "notice"; level: "info" | "warning"; text: string }
  /** Output of a call that is still running. */
  | { type: "progress"; call: Label; text: string };
