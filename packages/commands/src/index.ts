export { type Check, type Finding, failureOf, runChecks } from "./checks.ts";
export { type Commands, createCommands } from "./commands.ts";
export { isCommandLine, parseCommandLine } from "./line.ts";
export type { CommandFolder } from "./markdown/discover.ts";
export { sessionCommands } from "./session/commands.ts";
export type { CommandSurroundings, SettingRow } from "./session/surroundings.ts";
