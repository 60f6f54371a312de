export { createJobs, type Jobs } from "./feature.ts";
export { JOB_UPDATE, type Job, type JobSpec, type JobState, type JobUpdate } from "./job.ts";
export type { Standing } from "./link.ts";
export type { JobsOptions } from "./options.ts";
export { type JobSettings, jobSettings } from "./settings.ts";
