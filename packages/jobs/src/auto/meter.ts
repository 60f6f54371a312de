import { addUsage, costOf, estimatePrompt, type Price, type SessionContext, UNKNOWN_USAGE } from "@cambium/protocol";
import type { AgentSettings } from "../agents/settings.ts";
import { counted } from "../agents/wording.ts";
import type { Stop } from "./request.ts";

/** What a run has used: the worker, its subagents while they still work, and through their spend all other children. */
export interface Meter {
  /** Told of each request of the worker or of a subagent. */
  request(session: SessionContext): void;
  call(): void;
  exceeded(): Stop | undefined;
  summary(): string;
}

export function createMeter(top: SessionContext, limits: AgentSettings["auto"], price: Price | undefined): Meter {
  const startedAt = Date.now();
  /** Calls are counted by their labels too, so that a model whose calls never get to run still reaches the cap. */
  const members = new Map<SessionContext, { firstLabel: number; calls: number }>();
  let started = 0;
  let unreported = 0;

  function spent(): { tokens: number; cost: number | null } {
    const usage = [...members.keys()].reduce(
      (sum, { state }) => addUsage(sum, state.turn?.usage ?? UNKNOWN_USAGE),
      UNKNOWN_USAGE,
    );
    const guessed =
      unreported > 0 ? costOf({ ...UNKNOWN_USAGE, input_tokens: unreported, output_tokens: 0 }, price) : null;
    const cost = guessed === null ? usage.cost_usd : guessed + (usage.cost_usd ?? 0);
    return { tokens: (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0) + unreported, cost };
  }

  const calls = (): number =>
    Math.max(
      started,
      [...members.values()].reduce((sum, one) => sum + one.calls, 0),
    );
  members.set(top, { firstLabel: top.state.counters.r, calls: 0 });

  return {
    request(session) {
      const { state } = session;
      const firstLabel = members.get(session)?.firstLabel ?? state.counters.r;
      members.set(session, { firstLabel, calls: state.counters.r - firstLabel });
      // A server that reports no usage must not lift the caps.
      if (state.turn?.steps && state.turn.usage.input_tokens === null) unreported += estimatePrompt(state);
    },
    call() {
      started += 1;
    },
    exceeded() {
      const { tokens, cost } = spent();
      if (calls() > limits.max_tool_calls)
        return reached("tool_calls", counted(limits.max_tool_calls, "tool call"), "max_tool_calls");
      if (cost !== null && cost >= limits.max_cost) return reached("cost", `$${limits.max_cost}`, "max_cost");
      if (tokens >= limits.max_tokens) return reached("tokens", counted(limits.max_tokens, "token"), "max_tokens");
      return undefined;
    },
    summary() {
      const { tokens, cost } = spent();
      const seconds = counted(Math.round((Date.now() - startedAt) / 1000), "second");
      const used = `${unreported > 0 ? "about " : ""}${counted(tokens, "token")}`;
      const money = cost === null ? [] : [`$${cost.toFixed(2)}`];
      return [counted(calls(), "tool call"), seconds, ...(tokens > 0 ? [used] : []), ...money].join(", ");
    },
  };
}

export function reached(kind: Stop["kind"], amount: string, key: keyof AgentSettings["auto"]): Stop {
  return { kind, reason: `It reached its limit of ${amount} (auto.${key}).` };
}
