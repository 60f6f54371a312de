import type { Feature } from "@cambium/protocol";
import type { Services } from "../services.ts";

export const settings = {};

export function features(_services: Services): Feature[] {
  return [];
}

/** What an embedder can hand to the JavaScript workspace. */
export interface JsOptions {
  objects?: Record<string, unknown>;
  timeoutCap?: number | (() => number);
}
