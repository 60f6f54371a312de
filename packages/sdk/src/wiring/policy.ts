import { createPolicy, type Policy, policySettings } from "@cambium/policy";
import type { Services } from "../services.ts";

export const settings = policySettings;

export function policy({ config, env, dirs, options, access, runner, secrets }: Omit<Services, "policy">): Policy {
  const { canAsk = false, addDirs, plan } = options;
  return createPolicy({
    settings: config.values,
    env,
    dirs,
    canAsk,
    addDirs,
    plan,
    secrets,
    secretFiles: config.userFile ? [config.userFile] : [],
    scratch: runner.scratch,
    // A provider that the caller supplied serves every model itself.
    selectModel: options.provider ? undefined : (flags, saved) => access.select({ flags, saved }),
  });
}
