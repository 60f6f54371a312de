import type { Feature, SessionContext } from "@cambium/protocol";
import { backgroundTool, createBackgrounds } from "./background.ts";
import { bashTool } from "./bash.ts";
import { findShell } from "./invocation.ts";
import type { ShellSettings } from "./settings.ts";
import { createSpills } from "./spill.ts";

export { shellDirectory } from "./directory.ts";
export { findShell, invocation } from "./invocation.ts";
export { createRunner, type Runner, type RunnerOptions } from "./runner.ts";
export { type ShellSettings, shellSettings } from "./settings.ts";

export interface ShellOptions {
  settings: ShellSettings;
  /** Where output of more than 1 MB is saved, such as a runner's `scratch`. */
  spillDirectory(session: SessionContext): string;
  /** Where to look for Git Bash on Windows. */
  env?: Readonly<Record<string, string | undefined>>;
}

/** The `bash` and `background` tools. */
export function shellFeature({ settings: { shell: limits }, spillDirectory, env = {} }: ShellOptions): Feature {
  const backgrounds = createBackgrounds();
  const shell = limits.program ?? findShell(env);
  return {
    tools: [
      bashTool({ shell, limits, backgrounds, openSpill: createSpills(spillDirectory) }),
      backgroundTool(backgrounds, limits.max_timeout),
    ],
    close: backgrounds.close,
  };
}
