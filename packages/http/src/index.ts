export type { Figures, PartFigures } from "./operations/figures.ts";
export { createMeter, type Meter } from "./operations/meter.ts";
export { type Operations, startOperations, type Watched } from "./operations/operations.ts";
export type { Phase, Status } from "./operations/status.ts";
export { createWebhook, type Webhook, type WebhookOptions } from "./webhook/channel.ts";
export type { Replies, Reply } from "./webhook/replies.ts";
