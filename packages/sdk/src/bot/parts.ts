import { heartbeatPart } from "./heartbeat.ts";
import { matrixPart } from "./matrix.ts";
import { operationsPart } from "./operations.ts";
import type { BotPart } from "./part.ts";
import { queuePart } from "./queue.ts";
import { rolesPart } from "./roles.ts";
import { schedulerPart } from "./scheduler.ts";
import { webhookPart } from "./webhook.ts";

/** In the order in which they start, and in which they are asked for a role or a profile. */
export const PARTS: readonly BotPart[] = [
  operationsPart,
  webhookPart,
  queuePart,
  rolesPart,
  schedulerPart,
  heartbeatPart,
  matrixPart,
];
