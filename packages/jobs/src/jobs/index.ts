export { createJobs, type Jobs } from "./feature.ts";
export type { Job, JobSpec, JobState } from "./job.ts";
export type { Standing } from "./link.ts";
export type { JobsOptions, Rooms } from "./options.ts";
export { type JobSettings, jobSettings } from "./settings.ts";
