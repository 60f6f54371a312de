import { agentSettings, autoFeature, explorerFeature, subagentFeature } from "@cambium/jobs/agents";
import { PLAN_MODE } from "@cambium/policy";
import { type Feature, isJsonObject } from "@cambium/protocol";
import { captureShell, findShell } from "@cambium/tools/shell";
import { loadWatch } from "@cambium/tools/undo";
import type { Services } from "../services.ts";

export const settings = agentSettings;

export function features({ config: { values }, access, policy, dirs, env }: Services): Feature[] {
  return [
    subagentFeature(values),
    explorerFeature({ settings: values, select: (flags, saved) => access.select({ flags, saved }) }),
    autoFeature({
      settings: values,
      supervise: policy.supervise,
      async standing({ session, origin }) {
        const { mode, planning } = policy.status(session, origin.door);
        const fact = session.state.facts[PLAN_MODE];
        const plan = isJsonObject(fact) && typeof fact.plan === "string" ? fact.plan : undefined;
        return { mode, planning, plan, sandboxed: mode === "sandbox" && !(await policy.sandboxAbsence()) };
      },
      watch: async (session) =>
        values.undo.snapshots
          ? (await loadWatch()).watchProject({ settings: values, dataDir: dirs?.data, env }, session)
          : undefined,
      shell: (command, context) => captureShell(command, context, values.shell.program ?? findShell(env)),
    }),
  ];
}
