import { type Feature, modelKey, type Provider } from "@cambium/protocol";
import { costCommand } from "./commands/cost.ts";
import { effortCommand, maxTokensCommand } from "./commands/limits.ts";
import { modelCommands } from "./commands/model.ts";
import { type ModelSelector, sameModel } from "./models/name.ts";
import type { ModelProvider } from "./provider.ts";
import type { ProviderSettings } from "./settings.ts";

export interface ProviderFeatureOptions {
  /** With one that `createProvider` did not make, there are no models to list or move between. */
  provider: Provider | ModelProvider;
  settings: ProviderSettings;
  select: ModelSelector;
}

/** Belongs before any feature that sizes the context, which must see the window of the model that will be asked. */
export function providerFeature({ provider, settings, select }: ProviderFeatureOptions): Feature {
  if (!("confinement" in provider)) return { commands: [effortCommand(settings), costCommand] };
  return {
    commands: [
      ...modelCommands(provider, select),
      effortCommand(settings),
      maxTokensCommand(provider, settings),
      costCommand,
    ],
    async beforeRequest({ session, signal }) {
      const model = await provider.confinement(session, signal);
      if (!model || sameModel(model, session.state.settings.model)) return;
      await session.append([{ type: "settings", change: { model } }]);
      const text = `A personal path was read, so this conversation now stays on ${modelKey(model)}.`;
      session.emit({ type: "notice", level: "info", text });
    },
  };
}
