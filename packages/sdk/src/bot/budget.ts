import type { Budget } from "@cambium/core";
import { CambiumError, type Feature, modelKey } from "@cambium/protocol";
import type { BotServices } from "./part.ts";

/** A chat draws on the run's limits and on the day's. */
export function chatBudget(run: Budget, day: Budget): Budget {
  return {
    charge(tokens, costUsd) {
      run.charge(tokens, costUsd);
      day.charge(tokens, costUsd);
    },
    exhausted: () => day.exhausted() ?? run.exhausted(),
  };
}

/** A cost limit that cannot be measured would be no limit. */
export function priceCheck({ spend }: BotServices): Feature[] {
  const beforeRequest: Feature["beforeRequest"] = async ({ session }) => {
    if ((await session.describeModel()).price) return;
    throw new CambiumError(
      "config",
      `A max_cost in daily_limits needs a price, and none is known for ${modelKey(session.state.settings.model)}. Give it one in the configuration's "models", or use max_tokens.`,
    );
  };
  return spend.priced ? [{ beforeRequest }] : [];
}
