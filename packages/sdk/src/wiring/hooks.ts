import type { Feature, Gate } from "@cambium/protocol";
import { type Hooks, hookSettings, loadHooks } from "@cambium/tools/hooks";
import { findShell } from "@cambium/tools/shell";
import type { Services } from "../services.ts";

export const settings = hookSettings;

export async function features(services: Services): Promise<Feature[]> {
  const hooks = await hooksOf(services);
  return hooks ? [hooks.feature] : [];
}

/** The one gate: the policy's, behind any `before_tool` hooks. */
export async function gateOf(services: Services): Promise<Gate> {
  const { gate } = services.policy;
  return (await hooksOf(services))?.guard(gate) ?? gate;
}

function hooksOf({ config: { values, project }, env, runner, policy, options }: Services): Promise<Hooks | undefined> {
  return loadHooks({
    hooks: values.hooks,
    shell: values.shell.program ?? findShell(env),
    exec: runner.exec,
    sandbox: policy.sandboxOf,
    view: options.view,
    // A project's hooks name its scripts from its root, wherever in it Cambium was started.
    directory: project?.trusted ? project.root : undefined,
    dryRun: values.dry_run,
    checkNames: values.tools === undefined,
  });
}
