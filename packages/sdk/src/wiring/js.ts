import type { Feature } from "@cambium/protocol";
import { createJavaScript, jsSettings } from "@cambium/tools/js";
import type { Services } from "../services.ts";

export type { JsHost as JsOptions } from "@cambium/tools/js";

export const settings = jsSettings;

export async function features({ config, cwd, options }: Services): Promise<Feature[]> {
  return [await createJavaScript({ ...options.js, settings: config.values, cwd })];
}
