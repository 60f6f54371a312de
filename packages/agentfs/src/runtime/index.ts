export { withCeilings } from "./ceiling.ts";
export { serveConnection } from "./connection.ts";
export { type AgentPort, framesOf } from "./conversation.ts";
export { agentParts } from "./feature.ts";
export { historyOf, jobsDir, registerHistory, rewriteHistory } from "./history.ts";
export * from "./placement.ts";
export type { PlanAccess } from "./schedule.ts";
export { type ServedAgent, serveAgent } from "./server.ts";
export { createSessions, type SessionsOptions } from "./sessions.ts";
