export { type AgentContextOptions, agentContext } from "./agent-context.ts";
export { createInstructions, type Instructions, type InstructionsOptions } from "./instructions.ts";
export { previewPrompt } from "./preview.ts";
export type { Frame } from "./prompt.ts";
export { type InstructionSettings, instructionSettings } from "./settings.ts";
export type { SiteOptions } from "./site.ts";
export { manageSkills } from "./skills/command.ts";
export { type SkillRequest, skillRequest } from "./skills/request.ts";
export { INSTRUCTION_FILES, type LoadedFile, loadedFiles, snapshotOf } from "./snapshot.ts";
