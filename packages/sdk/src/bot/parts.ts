import { heartbeatPart } from "./heartbeat.ts";
import type { BotPart } from "./part.ts";
import { queuePart } from "./queue.ts";
import { rolesPart } from "./roles.ts";
import { schedulerPart } from "./scheduler.ts";

/** In the order in which they start, and in which they are asked for a role or a profile. */
export const PARTS: readonly BotPart[] = [queuePart, rolesPart, schedulerPart, heartbeatPart];
