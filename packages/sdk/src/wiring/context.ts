import { contextFeature, contextSettings } from "@cambium/context-edit";
import type { Feature } from "@cambium/protocol";
import { maskOf } from "../masking.ts";
import type { Services } from "../services.ts";

export { searchConversations } from "@cambium/context-edit";

export const settings = contextSettings;

export function features(services: Services): Feature[] {
  const { config, access } = services;
  return [
    contextFeature({
      settings: config.values,
      beforeCompaction: services.instructions.beforeCompaction,
      mask: (text) => maskOf(services).text(text),
      select: access.select,
    }),
  ];
}
