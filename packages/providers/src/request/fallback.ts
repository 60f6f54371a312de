import {
  CambiumError,
  type ModelRef,
  type ModelReply,
  type ModelRequest,
  modelKey,
  ProviderError,
} from "@cambium/protocol";
import type { Endpoints } from "../endpoints.ts";
import { sameModel } from "../models/name.ts";
import type { Journey } from "./attempt.ts";
import { askModel } from "./retries.ts";

const MINUTE = 60_000;

/** Asks the first model of the chain that is not cooling down, and goes on to the next while limits are hit. */
export function createChain(endpoints: Endpoints): (request: ModelRequest, journey: Journey) => Promise<ModelReply> {
  const { fallback, fallback_cooldown_minutes } = endpoints.settings;
  /** When each model that was passed over may be tried again. */
  const resting = new Map<string, number>();

  async function chainFor(first: ModelRef): Promise<ModelRef[]> {
    const all = [first, ...(await Promise.all(fallback.map((name) => endpoints.resolve(name, first))))];
    const chain = all.filter((model, index) => all.findIndex((other) => sameModel(model, other)) === index);
    const ready = chain.filter((model) => (resting.get(modelKey(model)) ?? 0) <= Date.now());
    return ready.length > 0 ? ready : chain;
  }

  /** Each move costs the prompt cache, so even a provider that says "in a second" is left alone for a minute. */
  function restAfter(error: Error & { retryAfterMs?: number }): number {
    const cooldown = fallback_cooldown_minutes * MINUTE;
    return error.retryAfterMs === undefined ? cooldown : Math.max(error.retryAfterMs, Math.min(cooldown, MINUTE));
  }

  return async (request, journey) => {
    const chain = await chainFor(request.model);
    let reason: CambiumError | undefined;
    for (const [index, model] of chain.entries()) {
      const next = chain[index + 1];
      const standIn = !sameModel(model, request.model);
      try {
        const reply = await askModel({ ...request, model }, endpoints, journey, next !== undefined);
        if (resting.delete(modelKey(model)) && !standIn) {
          journey.emit({ type: "notice", level: "info", text: `Back on ${modelKey(model)}.` });
        }
        return reply;
      } catch (error) {
        if (!(error instanceof CambiumError) || fallback.length === 0) throw error;
        const kind = error instanceof ProviderError ? error.kind : undefined;
        const limited = kind === "rate_limit" || kind === "quota";
        // The loop can mend an overflow or stale thinking. Any other fault of a stand-in only rules that one out.
        if (!limited && (!standIn || kind === "overflow" || kind === "stale_thinking")) throw error;
        resting.set(modelKey(model), Date.now() + restAfter(error));
        const what = limited ? `${modelKey(model)} is over its ${kind.replace("_", " ")}.` : error.message;
        if (next || (reason && !limited)) {
          journey.emit({ type: "notice", level: "warning", text: next ? `${what} Using ${modelKey(next)}.` : what });
        }
        if (limited || !reason) reason = error;
      }
    }
    throw reason;
  };
}
