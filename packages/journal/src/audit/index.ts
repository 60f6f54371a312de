export { traceCommand } from "./command.ts";
export type { Delivery, DeliveryStart } from "./deliveries.ts";
export { type Audit, type AuditOptions, createAudit } from "./recorder.ts";
export type { AuditRecord, Captured, RecordKind } from "./records.ts";
export { auditSettings, type Limits } from "./settings.ts";
