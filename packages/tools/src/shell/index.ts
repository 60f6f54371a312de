import { type CommandContext, defineCommand, type Feature, type SessionContext } from "@cambium/protocol";
import { backgroundTool, createBackgrounds } from "./background.ts";
import { bashTool } from "./bash.ts";
import { findShell } from "./invocation.ts";
import type { ShellSettings } from "./settings.ts";
import { createSpills } from "./spill.ts";

export { findShell } from "./invocation.ts";
export { createRunner, type Runner, type RunnerOptions } from "./runner.ts";
export { type ShellSettings, shellSettings } from "./settings.ts";

export interface ShellOptions {
  settings: ShellSettings;
  /** Where output of more than 1 MB is saved, such as a runner's `scratch`. */
  spillDirectory(session: SessionContext): string;
  /** Where to look for Git Bash on Windows. */
  env?: Readonly<Record<string, string | undefined>>;
}

/** The `bash` and `background` tools, and `/shell`. */
export function shellFeature({ settings: { shell: limits }, spillDirectory, env = {} }: ShellOptions): Feature {
  const backgrounds = createBackgrounds();
  const shell = limits.program ?? findShell(env);
  return {
    tools: [
      bashTool({ shell, limits, backgrounds, openSpill: createSpills(spillDirectory) }),
      backgroundTool(backgrounds, limits.max_timeout),
    ],
    commands: [
      defineCommand({
        name: "shell",
        usage: "COMMAND",
        description: "Run a shell command and let the model see its output. !COMMAND is short for this.",
        effects: (command, { state }) => (command ? [{ kind: "command", command, cwd: state.settings.cwd }] : []),
        run: async (command, context) => (await import("./typed.ts")).runShell(command, context, shell),
      }),
    ],
    close: backgrounds.close,
  };
}

/** Runs a command that a person gave, and resolves to both ends of its output. */
export async function captureShell(
  command: string,
  context: CommandContext,
  shell: string,
): Promise<{ ok: boolean; text: string }> {
  return (await import("./typed.ts")).captureShell(command, context, shell);
}
