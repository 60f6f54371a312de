export { type BusSettings, type QueueSettings, queueSettings } from "./queue/settings.ts";
