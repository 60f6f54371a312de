import type { Hooks } from "./hooks.ts";
import type { HookOptions } from "./options.ts";

export type { Hooks } from "./hooks.ts";
export type { HookOptions } from "./options.ts";
export { type HookSettings, hookSettings } from "./settings.ts";

/** Without a configured hook it loads nothing, and there is nothing to add to a session. */
export async function loadHooks(options: HookOptions): Promise<Hooks | undefined> {
  if (Object.values(options.hooks).every((list) => list.length === 0)) return undefined;
  return (await import("./hooks.ts")).createHooks(options);
}
