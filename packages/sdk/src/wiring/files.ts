import type { Feature } from "@cambium/protocol";
import { fileTools, gitTools } from "@cambium/tools";
import type { Services } from "../services.ts";

export { createFiles as files } from "@cambium/tools";

export const settings = {};

export function features(_services: Services): Feature[] {
  return [{ tools: [...fileTools, ...gitTools] }];
}
