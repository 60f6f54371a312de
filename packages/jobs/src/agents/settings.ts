import { onlyLower, type SettingsOf, setting, settingGroup, unaliased } from "@cambium/protocol";
import * as z from "zod";
import { PRESETS } from "../subagents/presets.ts";

const count = z.int().positive();
/** A week, which is well within what a timer can hold. */
const minutes = z.number().positive().max(10_080);
const onlyOff = (wanted: boolean): false | undefined => (wanted ? undefined : false);

export const agentSettings = {
  subagents: settingGroup({
    enabled: setting(z.boolean().default(true), {
      description: "Offers the subagent_spawn tool and /spawn.",
      project: onlyOff,
    }),
    max_concurrent: setting(count.default(3), {
      description: "Subagents of one conversation that may work at once.",
      project: onlyLower,
    }),
    timeout_minutes: setting(minutes.default(30), {
      description: "A subagent that has worked this long on one task or question is killed.",
      project: onlyLower,
    }),
    allow_nested: setting(z.boolean().default(false), {
      description: "Lets subagents start subagents, three levels deep at most.",
      project: onlyOff,
    }),
    default_tools: setting(z.array(z.string().min(1).overwrite(unaliased)).default([...PRESETS.investigate]), {
      description: "A subagent's tools when no preset or list is given.",
      project: (wanted, current) => wanted.filter((name) => current.includes(name)),
    }),
  }),
  explorer: settingGroup({
    provider: setting(z.string().optional(), { description: "The explorer's provider; by default the main one." }),
    model: setting(z.string().optional(), {
      description: "A cheaper model that answers the explore tool's questions. Without it there is no such tool.",
    }),
  }),
  auto: settingGroup({
    max_tool_calls: setting(count.default(300), {
      description: "Tool calls in one /auto run, its subagents' included.",
      project: onlyLower,
    }),
    max_minutes: setting(minutes.default(30), { description: "How long a run may take.", project: onlyLower }),
    max_cost: setting(z.number().positive().default(5), {
      description: "US dollars that a run's worker, subagents and monitor may spend together.",
      project: onlyLower,
    }),
    max_tokens: setting(count.default(2_000_000), {
      description: "Input and output tokens that they may use together.",
      project: onlyLower,
    }),
    stall_loops: setting(count.default(2), {
      description: "A run stops after this many iterations in a row that change no file.",
      project: onlyLower,
    }),
    allow_exec: setting(z.boolean().default(true), {
      description: "false forbids --exec. true grants nothing by itself: the flag is always needed.",
      project: onlyOff,
      // Not even a trusted project can take back the user's ban.
      merge: (earlier, later) => earlier && later,
    }),
  }),
};

export type AgentSettings = SettingsOf<typeof agentSettings>;
