import type { ModelChoice } from "@cambium/agentfs";
import { openSession, type Runtime, requirePrice } from "@cambium/core";
import type { Mask } from "@cambium/policy/masking";
import { CambiumError, type ModelRef, type Origin, randomId } from "@cambium/protocol";
import { maskOf } from "../masking.ts";
import { startServices } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";
import { send, type TurnResult } from "../turn.ts";

const ORIGIN: Origin = { door: "pipe", sender: "user", role: "admin" };

/** What a file in `model/` stands for. */
export interface ModelObject extends AsyncDisposable {
  mask: Mask;
  /** Rejects with a `config` error while its key or endpoint is missing. */
  check(): Promise<ModelRef>;
  /** One turn of the loop with no system prompt, tool or feature, in a new session. */
  ask(text: string, signal: AbortSignal): Promise<TurnResult>;
}

export async function openModel(surroundings: Surroundings, flags: ModelChoice): Promise<ModelObject> {
  const services = await startServices(surroundings, {});
  const { journal, provider, cwd, config } = services;
  const runtime: Runtime = {
    journal,
    provider,
    gate: services.policy.gate,
    settings: { ...config.values, max_turns: 1 },
    fixedMaxTurns: true,
    system: () => "",
    tools: () => [],
    ports() {
      throw new CambiumError("failed", "A model has no tools.");
    },
    observe: services.audit.observe,
  };

  async function check(): Promise<ModelRef> {
    const model = await services.access.select({ flags });
    requirePrice(config.values, model, await provider.describe(model));
    return model;
  }

  return {
    mask: maskOf(services),
    check,
    async ask(text, signal) {
      const model = await check();
      const session = await openSession(runtime, await journal.create({ key: `model:${randomId(4)}`, cwd }));
      try {
        await session.configure({ model, cwd });
        await session.start();
        return await send(session, ORIGIN, { type: "message", content: [{ type: "text", text }] }, signal);
      } finally {
        await session.close();
      }
    },
    [Symbol.asyncDispose]: () => journal.close(),
  };
}
