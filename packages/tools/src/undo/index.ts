import type { watchProject } from "./watch.ts";

export { changesOf, pendingEdits, purgeSnapshots, type UndoOptions, undoFeature } from "./feature.ts";
export type { Lasting } from "./lasting.ts";
export { type UndoSettings, undoSettings } from "./settings.ts";

/** Tells what has changed in a project over a stretch of work. */
export const loadWatch = (): Promise<{ watchProject: typeof watchProject }> => import("./watch.ts");
