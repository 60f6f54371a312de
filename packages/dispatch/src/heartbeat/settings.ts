import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";
import { parseActiveHours } from "./active-hours.ts";

const count = z.int().positive();
const HOUR_MS = 3_600_000;
const activeHours = z.string().refine((text) => parseActiveHours(text) !== undefined, 'a range such as "08:00-22:00"');

export const heartbeatSettings = {
  heartbeat: settingGroup({
    enabled: setting(z.boolean().default(false), {
      description: "Gives every chat of the bot a turn at intervals, with the text of prompt_path.",
    }),
    interval_ms: setting(count.default(300_000), { description: "The time between two heartbeats of one chat." }),
    wake_debounce_ms: setting(z.int().min(0).max(HOUR_MS).default(250), {
      description: "Triggers that arrive within this time make one run.",
    }),
    wake_retry_ms: setting(count.max(HOUR_MS).default(1000), {
      description: "The wait before another try for chats that were busy, or past max_dispatch_per_run.",
    }),
    prompt_path: setting(z.string().min(1).default("HEARTBEAT.md"), {
      description: "The file with the prompt, from workspace_dir. While it is missing or empty nothing runs.",
    }),
    active_hours: setting(activeHours.default(""), {
      description: "HH:mm-HH:mm in the process's local time, outside which nothing runs. Empty means always.",
    }),
    skip_when_inbound_busy: setting(z.boolean().default(true), {
      description: "Holds a chat's heartbeat back while it has messages waiting or a turn running.",
    }),
    ack_token: setting(z.string().trim().min(1).default("HEARTBEAT_OK"), {
      description: "What the model answers when nothing needs attention.",
    }),
    suppress_ack: setting(z.boolean().default(true), { description: "Drops a reply that is only the ack_token." }),
    dedupe_window_ms: setting(z.int().min(0).default(86_400_000), {
      description: "Drops a reply that the chat was already sent within this time. 0 sends every one.",
    }),
    max_idle_ms: setting(
      z
        .int()
        .min(0)
        .default(30 * 24 * HOUR_MS),
      {
        description: "A chat in which nobody has written for this long gets no more until someone does. 0 is no limit.",
      },
    ),
    max_dispatch_per_run: setting(count.default(20), { description: "The chats that one run may start." }),
  }),
};

export type HeartbeatSettings = SettingsOf<typeof heartbeatSettings>["heartbeat"];
