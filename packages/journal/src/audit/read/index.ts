export { MAIN_STREAM } from "../records.ts";
export { rawBody } from "./prompt.ts";
export { auditedSessions, type Recorded, readAudit } from "./recorded.ts";
export { chooseRequest, type Request, requestsOf } from "./requests.ts";
export { type Expiry, expire, expireIdle, type Pin, pin, pinsOf, planExpiry } from "./retention.ts";
export { totalUsage } from "./usage.ts";
export { listed, type Verdict, verifyAudit } from "./verify.ts";
export { VIEWS, type View } from "./views.ts";
