export { type Commands, createCommands } from "./commands.ts";
export { isCommandLine, parseCommandLine } from "./line.ts";
