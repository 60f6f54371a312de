export { type Key, keysOf, setValueAt, valueAt } from "./keys.ts";
export { type LoadedConfig, type LoadOptions, loadConfig } from "./load.ts";
export { type Dirs, type Environment, homeDirs } from "./locations.ts";
export { type Project, revokeTrust, trustProject } from "./trust.ts";
