import { createPolicy, type Policy, policySettings } from "@cambium/policy";
import type { Services } from "../services.ts";

export const settings = policySettings;

export function policy({
  cwd,
  config,
  env,
  dirs,
  options,
  access,
  runner,
  secrets,
}: Omit<Services, "policy" | "instructions">): Policy {
  const { canAsk = false, addDirs, plan, paths = {} } = options;
  const { providers_file, route_file } = config.values;
  const { project } = config;
  const setByProject = (key: string): boolean => project !== undefined && config.sources.get(key) === project.file;
  return createPolicy({
    settings: config.values,
    env,
    dirs,
    canAsk,
    addDirs,
    anchors: [cwd, ...(project ? [project.root] : []), ...(paths.anchors ?? [])],
    allowedFrom: setByProject("allowed_paths") ? project?.root : (paths.allowedFrom ?? cwd),
    twin: paths.twin,
    view: options.view,
    untrustedMode: setByProject("approval_mode") && !project?.trusted,
    plan,
    secrets,
    // A route file holds no key, but says where keys are sent.
    secretFiles: [config.userFile, providers_file, route_file, env.AXON_PROVIDERS_PATH].flatMap((file) => file || []),
    scratch: runner.scratch,
    selectModel: (flags, saved) => access.select({ flags, saved }),
  });
}
