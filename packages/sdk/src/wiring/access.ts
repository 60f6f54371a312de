import { type Access, accessSettings, createAccess } from "@cambium/providers/access";
import type { Surroundings } from "../surroundings.ts";

export const settings = accessSettings;

export function access({ config, env, dirs }: Surroundings): Access {
  return createAccess({ settings: config.values, env, dirs });
}
