import type { Entry } from "./entry.ts";
import type { Question } from "./gate.ts";
import type { Journal } from "./journal.ts";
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

/** How a question of a job was settled, at whichever door. It has no answer if it lapsed. */
export async function jobAnswerOf(
  journal: Journal,
  job: string,
  question: string,
): Promise<Entry<"answer"> | undefined> {
  const head = (await journal.find(job))?.head;
  for await (const answer of head ? journal.branch(head, ["answer"]) : [])
    if (answer.question === question) return answer;
  return undefined;
}

/** How the topic of the note that reports a job's end begins. The job's id follows. */
export const JOB_REPORT = "job_report:";
