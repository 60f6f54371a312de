import { CambiumError, type ModelInfo, type ModelRef, modelKey } from "@cambium/protocol";
import type { CoreSettings } from "./settings.ts";

/** What a run may still spend. A session and all its children draw on the same one. */
export interface Budget {
  charge(tokens: number, costUsd: number | null): void;
  /** Why no further request may be made, if so. */
  exhausted(): string | undefined;
}

type Caps = Pick<CoreSettings, "max_cost" | "max_total_tokens">;

export function createBudget({ max_cost, max_total_tokens }: Caps): Budget {
  let tokens = 0;
  let cost = 0;
  let unpriced = false;
  return {
    charge(moreTokens, costUsd) {
      tokens += moreTokens;
      cost += costUsd ?? 0;
      unpriced ||= costUsd === null;
    },
    exhausted() {
      if (max_cost !== undefined && cost >= max_cost) {
        return `This run has spent $${cost.toFixed(4)}, and its limit is $${max_cost} (--max-cost).`;
      }
      if (max_cost !== undefined && unpriced)
        return "A model without a price answered, so --max-cost can no longer be kept.";
      if (max_total_tokens !== undefined && tokens >= max_total_tokens) {
        return `This run has used ${tokens} tokens, and its limit is ${max_total_tokens} (--max-total-tokens).`;
      }
      return undefined;
    },
  };
}

/** A cost limit that cannot be measured would be no limit. */
export function requirePrice({ max_cost }: Caps, model: ModelRef, info: ModelInfo): void {
  if (max_cost === undefined || info.price) return;
  throw new CambiumError(
    "config",
    `--max-cost needs a price, and none is known for ${modelKey(model)}. Give it one in the configuration's "models", or use --max-total-tokens.`,
  );
}
