import { join } from "node:path";
import type { Scratch } from "@cambium/testkit";
import * as z from "zod";
import { createPolicy, type Policy, type PolicyOptions, policySettings } from "../src/index.ts";

export type Config = z.input<z.ZodObject<typeof policySettings>>;

export function policyFor(scratch: Scratch, config: Config = {}, more: Partial<PolicyOptions> = {}): Policy {
  return createPolicy({
    settings: z.object(policySettings).parse(config),
    env: scratch.env(),
    dirs: { config: scratch.cambiumHome, data: scratch.cambiumHome },
    canAsk: true,
    scratch: () => join(scratch.root, "sandbox"),
    ...more,
  });
}

/** The verdict on each call, keyed by the call, so that a failure names it. */
export async function verdicts(
  scratch: Scratch,
  config: Config,
  calls: readonly string[],
): Promise<Record<string, string>> {
  const policy = policyFor(scratch, config);
  const all = calls.map(async (call) => [call, (await policy.explain(call, { cwd: scratch.project })).verdict]);
  return Object.fromEntries(await Promise.all(all));
}
