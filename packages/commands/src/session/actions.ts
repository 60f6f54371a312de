export { showConfig } from "./config.ts";
export { clear, listSessions, switchSession } from "./conversations.ts";
export { changeDirectory } from "./directory.ts";
export { switchDryRun } from "./dry-run.ts";
export { listOutputs, showOutput } from "./outputs.ts";
export { review } from "./review.ts";
export { showSession, showStatus } from "./status.ts";
export { showTools } from "./tools.ts";
