export { heartbeatSettings } from "./heartbeat/settings.ts";
export { type BusSettings, type QueueSettings, queueSettings } from "./queue/settings.ts";
export { schedulerSettings } from "./scheduler/settings.ts";
