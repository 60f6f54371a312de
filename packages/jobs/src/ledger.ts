export { checkoutOf, lockFileOf } from "./jobs/checkout.ts";
export * from "./jobs/control.ts";
export { describeQuestion, jobData, jobLine } from "./jobs/describe.ts";
export type { Job, JobState } from "./jobs/job.ts";
export { chainOf, continuationKey, forestallReport, readJob, readJobs, requireJob, settle } from "./jobs/ledger.ts";
export { type Waiting, waitingConversations } from "./jobs/waiting.ts";
