import { type SettingsOf, setting } from "@cambium/protocol";
import * as z from "zod";

const names = (): z.ZodDefault<z.ZodArray<z.ZodString>> => z.array(z.string().trim().min(1)).default([]);

export const roleSettings = {
  allow_shell: setting(z.boolean().default(false), {
    description: "Lets the bot's admin chats run programs, unasked and without a shell interpreter.",
  }),
  allowed_shell_commands: setting(names(), {
    description: "When not empty, the only programs that admin chats may run, such as ls and git.",
  }),
  allowed_env: setting(names(), {
    description: "The variables that those programs see, and the search key that the bot's chats may use.",
  }),
  normal_chat_tools: setting(names(), {
    description: "More tools and /commands that the bot's normal chats may use, such as your program's own.",
  }),
  admin_bootstrap_key: setting(z.string().optional(), {
    description: "Makes the chat that gives it the bot's first admin.",
    secret: true,
  }),
  admin_bootstrap_single_use: setting(z.boolean().default(true), {
    description: "The key works once. Otherwise it works whenever no chat is an admin.",
  }),
  admin_bootstrap_max_attempts: setting(z.int().positive().default(5), {
    description: "After this many wrong keys, from any chats, the bootstrap is locked.",
  }),
  admin_bootstrap_lockout_minutes: setting(z.number().positive().max(525_600).default(15), {
    description: "How long it stays locked, also across restarts.",
  }),
};

export type RoleSettings = SettingsOf<typeof roleSettings>;
