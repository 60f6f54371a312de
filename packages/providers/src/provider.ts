import { CambiumError, type ModelInfo, type ModelRef, modelKey, type Provider } from "@cambium/protocol";
import { Endpoints, type ProviderOptions } from "./endpoints.ts";
import type { ModelListing } from "./models/listing.ts";
import { infoOf } from "./models/traits.ts";
import { type Confinement, createConfinement } from "./personal.ts";
import type { Journey } from "./request/attempt.ts";
import { createChain } from "./request/fallback.ts";
import { budgetOf } from "./request/plan.ts";
import { askModel } from "./request/retries.ts";

export interface ModelProvider extends Provider {
  /** `current`, the configured models, and those in the catalogue of its provider. A failed lookup does not reject. */
  list(current: ModelRef, signal?: AbortSignal): Promise<ModelListing>;
  /** The output budget that a short request would carry; `undefined` when it is left to the provider. */
  outputBudget(model: ModelRef, asked?: number): Promise<number | undefined>;
  confinement: Confinement;
}

const UNCANCELLED = new AbortController().signal;

export function createProvider(options: ProviderOptions): ModelProvider {
  const { settings, env } = options;
  const endpoints = new Endpoints(options);
  const askChain = createChain(endpoints);
  const confinement = createConfinement(endpoints);

  async function describe(model: ModelRef): Promise<ModelInfo> {
    const connection = await endpoints.connect(model);
    const info = infoOf(await endpoints.traits(model, connection, UNCANCELLED), connection.wire, settings);
    if (info.maxInputTokens === null || info.maxInputTokens > 0) return info;
    const problem = `reserve_output_tokens takes all of the ${info.window}-token window of ${modelKey(model)}.`;
    throw new CambiumError("config", `${problem} Lower it, or raise context_window.`);
  }

  return {
    describe,
    confinement,
    async complete(request, context) {
      const journey: Journey = { ...context, attempts: 0, streamed: false };
      // Checked here as well as by the feature, because a child may run with a model of its own and no features.
      const local = context.session && (await confinement(context.session, context.signal));
      return local ? askModel({ ...request, model: local }, endpoints, journey, false) : askChain(request, journey);
    },
    async list(current, signal = UNCANCELLED) {
      const { listModels } = await import("./models/listing.ts");
      return listModels(current, endpoints, env, signal);
    },
    async outputBudget(model, asked) {
      const connection = await endpoints.connect(model);
      const traits = await endpoints.traits(model, connection, UNCANCELLED);
      return budgetOf(asked ?? settings.max_tokens, connection.wire, traits, 0);
    },
  };
}
