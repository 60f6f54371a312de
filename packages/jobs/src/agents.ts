export { type AgentSettings, agentSettings } from "./agents/settings.ts";
export { type AutoOptions, autoFeature } from "./auto/feature.ts";
export { EXPLORER, type ExplorerOptions, explorerFeature } from "./explorer/feature.ts";
export { subagentFeature } from "./subagents/feature.ts";
