import { onlyLower, type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

/** A day, well inside the 24 days after which a timer fires at once. */
const seconds = (): z.ZodNumber => z.number().positive().max(86_400);

export const shellSettings = {
  shell: settingGroup({
    program: setting(z.string().min(1).optional(), {
      description: "The Bash that runs commands. By default the one on PATH; on Windows Git Bash, or else cmd.",
    }),
    background_after: setting(seconds().default(120), {
      description: "Seconds after which a command without a timeout moves to the background.",
      project: "free",
    }),
    max_timeout: setting(seconds().default(3600), {
      description: "The longest timeout that a command may ask for, in seconds.",
      project: onlyLower,
    }),
  }),
};

export type ShellSettings = SettingsOf<typeof shellSettings>;
