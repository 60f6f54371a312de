import { devNull } from "node:os";
import type { ModelChoice } from "@cambium/agentfs";
import { createProvider } from "@cambium/providers";
import { maskOf } from "../masking.ts";
import { createSession } from "../session.ts";
import type { Surroundings } from "../surroundings.ts";
import { access as wireAccess } from "../wiring/access.ts";

/**
 * A process's first request takes ten times as long as the next, to load the provider's SDK and compile all on the way.
 * So one is made beforehand, from a session in memory that has none of the user's settings, to a socket that is none.
 */
export async function rehearse(surroundings: Surroundings, flags: ModelChoice): Promise<void> {
  const access = wireAccess(surroundings);
  const model = await access.select({ flags });
  const { wire, baseUrl } = await access.connect(model);
  const provider = createProvider({
    settings: { ...surroundings.config.values, max_retries: 0, fallback: [] },
    connect: async () => ({ wire, baseUrl, socketPath: devNull }),
    env: {},
  });
  await using session = await createSession({ provider, model: model.model, env: {} });
  await session.turn("Ready?").catch(() => undefined);
  maskOf(session.host).json(session.port.context.state.tools.map((spec) => ({ ...spec })));
}
