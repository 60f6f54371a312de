import type { Observer } from "@cambium/protocol";
import type { Runtime } from "./runtime.ts";

/** The same runtime, with a gate and a provider that tell an observer what they do. The loop knows nothing of it. */
export function observed(runtime: Runtime, observer: Observer): Runtime {
  const gate: Runtime["gate"] = {
    async decide(request) {
      const decision = await runtime.gate.decide(request);
      observer.decision(request, decision);
      return decision;
    },
    remember: runtime.gate.remember?.bind(runtime.gate),
  };
  const provider: Runtime["provider"] = {
    describe: (model) => runtime.provider.describe(model),
    complete: (request, context) =>
      runtime.provider.complete(request, {
        ...context,
        onSend: (sending) => observer.sending(sending),
        onAttempt(attempt) {
          observer.attempt(attempt);
          context.onAttempt?.(attempt);
        },
      }),
  };
  // Inherited rather than copied, so that a host's getters stay live.
  return Object.create(runtime, { gate: { value: gate }, provider: { value: provider } });
}
