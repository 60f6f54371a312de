export { changesOf, pendingEdits, purgeSnapshots, type UndoOptions, undoFeature } from "./feature.ts";
export type { Lasting } from "./lasting.ts";
export { type UndoSettings, undoSettings } from "./settings.ts";
