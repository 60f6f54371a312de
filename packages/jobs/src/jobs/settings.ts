import { onlyLower, type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

const count = z.int().positive();

const editPolicy = z.object({
  enabled: z.boolean().optional(),
  cadence: z.enum(["pressure", "always"]).optional(),
  strategy: z.enum(["hybrid", "clm"]).optional(),
});

export const jobSettings = {
  jobs: settingGroup({
    doer: settingGroup({
      provider: setting(z.string().optional(), { description: "The provider for jobs, if not the conversation's." }),
      model: setting(z.string().optional(), { description: "The model for jobs, if not the conversation's." }),
      effort: setting(z.string().optional(), { description: "The reasoning effort of jobs." }),
      max_turns: setting(count.optional(), {
        description: "Model replies in one attempt at a job. By default max_turns, or else 120.",
      }),
      max_cost: setting(z.number().positive().optional(), {
        description: "US dollars that one attempt may spend, its review included.",
        project: onlyLower,
      }),
      max_total_tokens: setting(count.optional(), {
        description: "Tokens that one attempt may use, its review included.",
        project: onlyLower,
      }),
      context_edit: setting(editPolicy.default({}), {
        description: "Overrides enabled, cadence and strategy of the conversation's context editing, for jobs.",
        project: "free",
        lenient: true,
      }),
    }),
    reviewer: settingGroup({
      provider: setting(z.string().optional(), { description: "The provider for reviews, if not the job's." }),
      model: setting(z.string().optional(), { description: "The model for reviews, if not the job's." }),
      max_turns: setting(count.default(30), { description: "Model replies in one review.", project: onlyLower }),
      copy_limit_mb: setting(count.default(2000), {
        description:
          "The largest checkout that is copied for a reviewer to run tests in. Past it, a review only reads.",
        project: onlyLower,
      }),
    }),
    approval_timeout_sec: setting(z.number().min(0).max(604_800).optional(), {
      description: "How long a job's request waits, if not approval_timeout_sec. 0 waits for ever.",
    }),
    worktree: setting(z.boolean().default(false), {
      description: "Gives each job a git worktree and branch of its own, so that jobs run side by side.",
    }),
    max_active: setting(count.default(8), {
      description: "Jobs that one program may have queued or running. Each is a process.",
      project: onlyLower,
    }),
  }),
};

export type JobSettings = SettingsOf<typeof jobSettings>["jobs"];
export type EditChoice = z.output<typeof editPolicy>;
