export { canonicalProvider } from "../catalog.ts";
export { type Access, createAccess } from "./access.ts";
export type { ModelFlags, Wanted } from "./selection.ts";
export { type AccessOptions, type AccessSettings, accessSettings } from "./settings.ts";
