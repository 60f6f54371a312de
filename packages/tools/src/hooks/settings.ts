import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

const toolName = z
  .string()
  .regex(/^[\w*-]+(\.\w+)*$/, 'expected a name such as "bash" or "mcp__*". Put several in a list');

// Strict, because a misspelt `tools` would otherwise make a hook run for every tool.
const hook = z.strictObject({
  command: z.string().regex(/^[^\0]*\S[^\0]*$/, "expected a shell command"),
  name: z.string().min(1).optional(),
  timeout_sec: z.number().positive().max(3600).optional(),
  unsandboxed: z.boolean().optional(),
});

const toolHook = hook.extend({ tools: z.array(toolName).min(1).optional() });

export type Hook = z.output<typeof toolHook>;

export const hookSettings = {
  hooks: settingGroup({
    before_tool: setting(z.array(toolHook).default([]), {
      description: "Commands to run before a call. One that fails or times out refuses it.",
      merge: "add",
    }),
    after_tool: setting(z.array(toolHook).default([]), {
      description: "Commands to run after a call, such as a formatter. The model reads their output.",
      merge: "add",
    }),
    turn_end: setting(z.array(hook).default([]), {
      description: "Commands to run when a turn ends. You see their output.",
      merge: "add",
    }),
  }),
};

export type HookSettings = SettingsOf<typeof hookSettings>["hooks"];
