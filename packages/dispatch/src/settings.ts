export { heartbeatSettings } from "./heartbeat/settings.ts";
export { type BusSettings, type QueueSettings, queueSettings } from "./queue/settings.ts";
export { type RoleSettings, roleSettings } from "./roles/settings.ts";
export { schedulerSettings } from "./scheduler/settings.ts";
