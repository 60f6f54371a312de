import type { Feature } from "@cambium/protocol";
import type { Services } from "../services.ts";

export const settings = {};

export function features(_services: Services): Feature[] {
  return [];
}
