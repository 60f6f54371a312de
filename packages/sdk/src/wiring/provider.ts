import type { Feature, Provider } from "@cambium/protocol";
import { createProvider, providerSettings } from "@cambium/providers";
import type { Access } from "@cambium/providers/access";
import type { Services } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";

export const settings = providerSettings;

export function provider({ config, env }: Surroundings, access: Access): Provider {
  return createProvider({ settings: config.values, connect: access.connect, env });
}

export function features(_services: Services): Feature[] {
  return [];
}
