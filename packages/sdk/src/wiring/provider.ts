import type { Feature } from "@cambium/protocol";
import { createProvider, type ModelProvider, providerFeature, providerSettings } from "@cambium/providers";
import type { Access } from "@cambium/providers/access";
import type { Services } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";

export const settings = providerSettings;

export function provider({ config, env }: Surroundings, access: Access): ModelProvider {
  return createProvider({ settings: config.values, connect: access.connect, select: access.select, env });
}

export function features({ provider, config, access }: Services): Feature[] {
  return [providerFeature({ provider, settings: config.values, select: access.select, providers: access.providers })];
}
