export { canonicalProvider } from "../catalog.ts";
export { type Access, createAccess, type Wanted } from "./access.ts";
export { type Auth, type AuthMethod, type LoginRequest, openAuth, type SlotStatus } from "./auth.ts";
export type { Destination } from "./destination.ts";
export { asModelSetting } from "./model-name.ts";
export type { ModelFlags } from "./owner.ts";
export { findPreset, installedModels, installPreset, listPresets, type Preset, type PresetChanges } from "./presets.ts";
export { type AccessOptions, type AccessSettings, accessSettings } from "./settings.ts";
