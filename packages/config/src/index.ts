export { parseConfig } from "./file.ts";
export { type Key, keysOf, setValueAt, valueAt } from "./keys.ts";
export { type LoadedConfig, type LoadOptions, loadConfig, type McpFile, readMcpFile } from "./load.ts";
export { configFilesIn, type Dirs, type Environment, homeDirs, projectFolders, projectRoot } from "./locations.ts";
export { type Changes, saveSettings } from "./save.ts";
export { type Project, projectStamp, revokeTrust, trustProject } from "./trust.ts";
export { trustRequest, trustWarnings } from "./trust-request.ts";
