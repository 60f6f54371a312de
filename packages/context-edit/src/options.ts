import type { ModelRef, SessionContext } from "@cambium/protocol";
import type { ContextSettings } from "./settings.ts";

export interface ContextOptions {
  settings: ContextSettings;
  /** Completes the name of `pruner.model` to a model that can be asked. */
  select(wanted: { flags: { provider?: string; model?: string }; saved: ModelRef }): Promise<ModelRef>;
  /** Hides credentials in what is filed in a vault, which may be shared or committed. */
  mask?(text: string): string;
  /** Runs before each summary, while the context still holds what the summary will replace. */
  beforeCompaction?(session: SessionContext, signal: AbortSignal): Promise<void>;
}
