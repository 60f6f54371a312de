import { type Feature, modelKey, type Provider } from "@cambium/protocol";
import { canonicalProvider } from "./catalog.ts";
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
  /** The names that `select` knows. */
  providers(): Promise<string[]>;
}

/** Belongs before any feature that sizes the context, which must see the window of the model that will be asked. */
export function providerFeature({ provider, settings, select, providers }: ProviderFeatureOptions): Feature {
  if (!("confinement" in provider)) return { commands: [effortCommand(settings), costCommand] };
  const unchecked = Object.keys(settings.rate_limits);
  return {
    commands: [
      ...modelCommands(provider, select, providers),
      effortCommand(settings),
      maxTokensCommand(provider, settings),
      costCommand,
    ],
    async beforeRequest({ session, signal }) {
      for (const name of unchecked.splice(0)) {
        // A name that nothing defines can still be in use, with --base-url.
        if ([...(await providers()), session.state.settings.model.provider].includes(canonicalProvider(name))) continue;
        const text = `rate_limits.${name} limits nothing: no provider has that name. /provider lists them.`;
        session.emit({ type: "notice", level: "warning", text });
      }
      const model = await provider.confinement(session, signal);
      if (!model || sameModel(model, session.state.settings.model)) return;
      await session.append([{ type: "settings", change: { model } }]);
      const text = `A personal path was read, so this conversation now stays on ${modelKey(model)}.`;
      session.emit({ type: "notice", level: "info", text });
    },
  };
}
