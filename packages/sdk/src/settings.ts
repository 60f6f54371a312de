import { coreSettings } from "@cambium/core";
import { type SettingsOf, setting, unaliased } from "@cambium/protocol";
import * as z from "zod";
import * as access from "./wiring/access.ts";
import * as agents from "./wiring/agents.ts";
import * as audit from "./wiring/audit.ts";
import * as bot from "./wiring/bot.ts";
import * as context from "./wiring/context.ts";
import * as files from "./wiring/files.ts";
import * as hooks from "./wiring/hooks.ts";
import * as instructions from "./wiring/instructions.ts";
import * as jobs from "./wiring/jobs.ts";
import * as js from "./wiring/js.ts";
import * as mcp from "./wiring/mcp.ts";
import * as policy from "./wiring/policy.ts";
import * as provider from "./wiring/provider.ts";
import * as remote from "./wiring/remote.ts";
import * as sessions from "./wiring/sessions.ts";
import * as shell from "./wiring/shell.ts";
import * as terminal from "./wiring/terminal.ts";
import * as undo from "./wiring/undo.ts";
import * as web from "./wiring/web.ts";

/** `r` is corteza's group for its live workspace. */
const toolFilter = z
  .array(z.string())
  .overwrite((names) => names.flatMap((name) => (name === "r" ? ["run_js", "js_help"] : unaliased(name))));

const sessionSettings = {
  system_prompt: setting(z.string().optional(), {
    description: "Replaces the built-in prompt: prose, or the path of a file. It need not list the tools.",
    project: "free",
    textOrFile: true,
  }),
  tools: setting(toolFilter.optional(), {
    description: "The groups or names of the tools to offer. By default all.",
    project: (wanted, current) => (current ? wanted.filter((name) => current.includes(name)) : wanted),
  }),
};

/** The one configuration schema: every feature's keys side by side. */
export const settings = {
  ...access.settings,
  ...provider.settings,
  ...sessionSettings,
  ...instructions.settings,
  ...coreSettings,
  ...context.settings,
  ...policy.settings,
  ...files.settings,
  ...shell.settings,
  ...js.settings,
  ...web.settings,
  ...undo.settings,
  ...hooks.settings,
  ...mcp.settings,
  ...audit.settings,
  ...jobs.settings,
  ...sessions.settings,
  ...agents.settings,
  ...terminal.settings,
  ...remote.settings,
  ...bot.settings,
};

export type Config = SettingsOf<typeof settings>;

/** Configuration as a program writes it: any keys, with the names and values of the file. */
export type ConfigInput = Partial<z.input<z.ZodObject<typeof settings>>>;
