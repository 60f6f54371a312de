export { type Budget, createBudget, requirePrice } from "./budget.ts";
export { isImmediate } from "./command.ts";
export { connectSession } from "./remote.ts";
export type { Runtime } from "./runtime.ts";
export { type OpenOptions, type OwnedSession, openSession } from "./session.ts";
export { type CoreSettings, coreSettings } from "./settings.ts";
