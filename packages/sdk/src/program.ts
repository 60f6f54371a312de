// What the subcommands of `cambium` and `cambium-bot` need beyond the embedding API.
export { isCommandLine, parseCommandLine } from "@cambium/commands";
export {
  homeDirs,
  keysOf,
  type Project,
  projectFolders,
  revokeTrust,
  setValueAt,
  trustProject,
  trustRequest,
  trustWarnings,
} from "@cambium/config";
export { skillRequest, snapshotOf } from "@cambium/instructions";
export { maskItem } from "@cambium/policy/masking";
export { diagnose } from "./doctor/diagnose.ts";
export { loadMask } from "./masking.ts";
export { type SavedChoice, saveChoice } from "./save-choice.ts";
export { settings } from "./settings.ts";
export { findTarget } from "./target.ts";
export { TOOL_GROUPS } from "./tool-filter.ts";
export { accessOptions } from "./wiring/access.ts";
export { auditDirOf } from "./wiring/audit.ts";
export { searchConversations } from "./wiring/context.ts";
export { contextFor, promptFor, runSkillRequest } from "./wiring/instructions.ts";
export { jobsOf, loadLedger } from "./wiring/jobs.ts";
export { mcpOf } from "./wiring/mcp.ts";
export { provider as providerOf } from "./wiring/provider.ts";
export { storesOf } from "./wiring/sessions.ts";
