import type { Feature } from "@cambium/protocol";
import { createWeb, webSettings } from "@cambium/tools/web";
import type { Services } from "../services.ts";

export const settings = webSettings;

export function features({ config, env }: Services): Feature[] {
  return [createWeb({ settings: config.values, env })];
}
