import { agentSettings, autoFeature, explorerFeature, subagentFeature } from "@cambium/jobs/agents";
import { PLAN_MODE } from "@cambium/policy";
import { type Feature, isJsonObject } from "@cambium/protocol";
import { loadWatch } from "@cambium/tools/undo";
import type { Services } from "../services.ts";

export const settings = agentSettings;

export function features({ config: { values }, access, options, policy, dirs, env }: Services): Feature[] {
  return [
    subagentFeature(values),
    explorerFeature({
      settings: values,
      // A provider that the embedding program supplies has model names of its own.
      select: async (flags, saved) =>
        options.provider
          ? { provider: flags.provider ?? saved.provider, model: flags.model }
          : access.select({ flags, saved }),
    }),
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
      shell: async (command, context) =>
        (await import("../terminal/shell.ts")).captureShell(command, context, values.shell.program, env),
    }),
  ];
}
