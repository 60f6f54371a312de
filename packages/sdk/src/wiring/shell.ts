import type { Feature } from "@cambium/protocol";
import { createRunner, type Runner, shellFeature, shellSettings } from "@cambium/tools/shell";
import type { Services } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";

export const settings = shellSettings;

export function runner({ env }: Surroundings, hiddenVariables: () => string[]): Runner {
  return createRunner({ env, hiddenVariables });
}

export function features({ config, env, runner }: Services): Feature[] {
  return [shellFeature({ settings: config.values, spillDirectory: runner.scratch, env })];
}
