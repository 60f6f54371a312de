import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";
import { isTimeZone } from "./time-zone.ts";

const count = z.int().positive();

export const schedulerSettings = {
  scheduler: settingGroup({
    tick_ms: setting(count.max(3_600_000).default(60_000), {
      description: "The longest the scheduler waits before it reads the clock again. Tasks run on time regardless.",
    }),
    timezone: setting(z.string().refine(isTimeZone, 'a time zone such as "Europe/Berlin"').optional(), {
      description: "The time zone of a task that names none. By default the machine's.",
    }),
    min_interval_ms: setting(count.default(1000), {
      description: "A task that would repeat more often than this is refused.",
    }),
    max_tasks_per_chat: setting(count.default(50), { description: "Active and paused tasks that one chat may have." }),
    max_tasks: setting(count.default(10_000), { description: "Active and paused tasks of all chats together." }),
  }),
};

export type SchedulerSettings = SettingsOf<typeof schedulerSettings>["scheduler"];
