import {
  CambiumError,
  hasCode,
  type ModelRef,
  type ModelReply,
  type ModelRequest,
  modelKey,
  type Provider,
  ProviderError,
  type RequestContext,
} from "@cambium/protocol";
import { askModel, type Journey } from "./attempts.ts";
import { Endpoints, type ProviderOptions } from "./endpoints.ts";
import { requestedWait } from "./explain.ts";
import { resolveModelName, sameModel } from "./models/name.ts";
import { infoOf } from "./models/traits.ts";

export function createProvider(options: ProviderOptions): Provider {
  const endpoints = new Endpoints(options);
  const { settings } = options;
  /** When each model that hit a limit may be tried again. */
  const resting = new Map<string, number>();

  function chainFor(first: ModelRef): ModelRef[] {
    const all = [first, ...settings.fallback.map((name) => resolveModelName(name, first))];
    const chain = all.filter((model, index) => all.findIndex((other) => sameModel(model, other)) === index);
    const ready = chain.filter((model) => (resting.get(modelKey(model)) ?? 0) <= Date.now());
    return ready.length > 0 ? ready : chain;
  }

  async function complete(request: ModelRequest, context: RequestContext): Promise<ModelReply> {
    const journey: Journey = { ...context, attempts: 0, streamed: false };
    const chain = chainFor(request.model);
    let limit: ProviderError | undefined;
    for (const [index, model] of chain.entries()) {
      const next = chain[index + 1];
      const standIn = !sameModel(model, request.model);
      try {
        const reply = await askModel({ ...request, model }, endpoints, journey, next !== undefined);
        if (resting.delete(modelKey(model)) && !standIn && settings.fallback.length > 0) {
          context.emit({ type: "notice", level: "info", text: `Back on ${modelKey(model)}.` });
        }
        return reply;
      } catch (error) {
        if (error instanceof ProviderError && (error.kind === "rate_limit" || error.kind === "quota")) {
          limit = error;
          resting.set(
            modelKey(model),
            Date.now() + (requestedWait(error) ?? settings.fallback_cooldown_minutes * 60_000),
          );
          const reached = `${modelKey(model)} is out of ${error.kind === "quota" ? "quota" : "rate"}`;
          if (next) context.emit({ type: "notice", level: "warning", text: `${reached}; using ${modelKey(next)}.` });
        } else if (standIn && hasCode(error, "config") && (next || limit)) {
          context.emit({ type: "notice", level: "warning", text: `Skipping ${modelKey(model)}: ${error.message}` });
        } else {
          throw error;
        }
      }
    }
    throw limit;
  }

  return {
    complete,
    async describe(model) {
      const connection = await endpoints.connect(model);
      const traits = await endpoints.traits(model, connection, new AbortController().signal);
      const info = infoOf(traits, connection.wire, settings);
      if (info.maxInputTokens !== null && info.maxInputTokens <= 0) {
        const problem = `reserve_output_tokens takes all of the ${info.window}-token window of ${modelKey(model)}.`;
        throw new CambiumError("config", `${problem} Lower it, or raise context_window.`);
      }
      return info;
    },
  };
}
