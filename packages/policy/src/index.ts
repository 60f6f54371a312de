export { APPROVAL_MODES, type ApprovalMode, MODE_DESCRIPTIONS, nextMode } from "./mode.ts";
export type { PolicyOptions } from "./options.ts";
export { createPolicy, type Policy } from "./policy.ts";
export { type PolicySettings, policySettings } from "./settings.ts";
