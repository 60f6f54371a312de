import type { Question } from "./gate.ts";
import type { Followed } from "./session.ts";

/** The kind of the fact by which a conversation's doors learn what its jobs do. */
export const JOB_UPDATE = "job_update";

export interface JobUpdate {
  /** Also the id of the job's session. */
  id: string;
  state: "queued" | "running" | "done" | "failed" | "cancelled" | "incomplete" | "indeterminate";
  /** Its answer goes to the job's own inbox. The job's next update means that it is settled. */
  question?: Question;
}

export function jobUpdateOf(item: Followed): JobUpdate | undefined {
  return item.type === "fact" && item.kind === JOB_UPDATE ? (item.data as unknown as JobUpdate) : undefined;
}

/** How the topic of the note that reports a job's end begins. The job's id follows. */
export const JOB_REPORT = "job_report:";
