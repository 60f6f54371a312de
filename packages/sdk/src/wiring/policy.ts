import { createPolicy, type Policy, policySettings } from "@cambium/policy";
import type { Services } from "../services.ts";

export const settings = policySettings;

export function policy({ config, env, dirs, options }: Omit<Services, "policy">): Policy {
  const { canAsk = false, addDirs, plan } = options;
  const secretFiles = config.userFile ? [config.userFile] : [];
  return createPolicy({ settings: config.values, env, dirs, canAsk, addDirs, plan, secretFiles });
}
