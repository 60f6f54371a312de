import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

/** The size of the prompt, in tokens, past which each mode starts to prune. */
export const TRIGGERS = { low: 48_000, moderate: 32_000, extreme: 20_000, off: Number.POSITIVE_INFINITY } as const;

export const prunerMode = z.enum(["low", "moderate", "extreme", "off"]);

const contextEditSchema = z.object({
  enabled: z.boolean().default(false),
  cadence: z.enum(["pressure", "always"]).default("pressure"),
  strategy: z.enum(["hybrid", "clm"]).default("hybrid"),
  retain_turns: z.int().min(0).default(0),
});

const percent = (fallback: number, description: string): z.ZodDefault<z.ZodInt> =>
  setting(z.int().min(1).max(100).default(fallback), { description, project: "free" });

export const contextSettings = {
  pruner: settingGroup({
    mode: setting(prunerMode.default("moderate"), {
      description: "When old tool calls are folded: past 48K tokens (low), 32K (moderate), 20K (extreme), or never.",
      project: "free",
    }),
    by: setting(z.enum(["rule", "model"]).optional(), {
      description: "Who decides what to fold. By default a rule, or a model when pruner.model is set.",
    }),
    provider: setting(z.string().optional(), { description: "The provider of pruner.model, if not the session's." }),
    model: setting(z.string().optional(), { description: "A model that decides in place of the session's own." }),
  }),
  context_edit: setting(contextEditSchema.prefault({}), {
    description: "Lets the model edit its own context: enabled, cadence, strategy and retain_turns.",
    project: "free",
    lenient: true,
  }),
  context_vault: setting(z.string().optional(), {
    description: "A folder with a schema.md. What the model edits out is filed there, and it may retire human turns.",
    paths: true,
  }),
  context_warn_pct: percent(75, "How full the window is when warnings start, and the pressure cadence allows edits."),
  context_high_pct: percent(90, "How full the window is when the warning turns magenta."),
  context_crit_pct: percent(95, "How full the window is when the warning turns red."),
  context_compact_pct: percent(90, "How full the window is when older history is summarised."),
  context_compact_bytes: setting(z.int().positive().default(900_000), {
    description: "The size of the serialised history at which it is summarised, whatever the window.",
    project: "free",
  }),
  history_max_messages: setting(z.int().min(2).optional(), {
    description: "A turn that starts with over twice this many messages has all but the newest this many summarised.",
  }),
};

export type ContextSettings = SettingsOf<typeof contextSettings>;
export type EditPolicy = z.output<typeof contextEditSchema>;
export type PrunerSettings = ContextSettings["pruner"];
