export { createMcp, type Mcp } from "./feature.ts";
export type { Browser, McpOptions, Shelf, Sources } from "./options.ts";
export { importServers } from "./other-agents.ts";
export { reloadTool } from "./reload-tool.ts";
export { type McpSettings, mcpSettings } from "./settings.ts";
export type { McpStatus } from "./status.ts";
