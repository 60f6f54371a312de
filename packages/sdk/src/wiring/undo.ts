import type { Feature } from "@cambium/protocol";
import { undoFeature, undoSettings } from "@cambium/tools/undo";
import type { Services } from "../services.ts";

export const settings = undoSettings;

export function features({ config, dirs, env }: Services): Feature[] {
  return [undoFeature({ settings: config.values, dataDir: dirs?.data, env })];
}
