export type { Figures, PartFigures, Traffic } from "./operations/figures.ts";
export { createMeter, type Meter } from "./operations/meter.ts";
export { type Operations, startOperations, type Watched } from "./operations/operations.ts";
export type { Phase, Status } from "./operations/status.ts";
export { type Address, checkAddress } from "./server.ts";
export { createWebhook, type Webhook, type WebhookOptions } from "./webhook/channel.ts";
export { REPLY_METADATA, REPLY_PURGE, REPLY_TABLES, type Replies, type Reply, repliesIn } from "./webhook/replies.ts";
