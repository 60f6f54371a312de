import type { OwnedSession } from "@cambium/core";
import {
  type Answer,
  jobUpdateOf,
  messageOf,
  type Origin,
  type Question,
  randomId,
  type Submission,
} from "@cambium/protocol";
import type { Approval, SessionOptions } from "./options.ts";

/** Answers the questions of a session and of its jobs with a callback, as one more client of its port, until the session closes. */
export async function answerQuestions(
  session: OwnedSession,
  origin: Origin,
  approve: NonNullable<SessionOptions["approve"]>,
): Promise<void> {
  async function answer(question: Question, job?: string): Promise<void> {
    const approval = await (async () => approve(question))().catch((error: unknown) => ({ deny: messageOf(error) }));
    const submission: Submission = {
      type: "answer",
      key: randomId(),
      origin,
      question: question.question,
      ...decisionOf(approval),
    };
    await (job ? session.context.journal.submit(job, submission) : session.submit(submission));
  }

  for (;;) {
    try {
      for await (const item of session.follow(session.cursor)) {
        // An answer that comes after the session has closed has nothing left to settle.
        if (item.type === "question") answer(item).catch(() => undefined);
        const update = jobUpdateOf(item);
        if (update?.question) answer(update.question, update.id).catch(() => undefined);
      }
      return;
    } catch {
      // The turn that hit the failure reports it; later turns still need their answers.
    }
  }
}

/** Anything that is not a clear yes is a no. */
function decisionOf(approval: Approval): Omit<Answer, "question"> {
  if (approval === true) return { decision: "once" };
  if (approval === "once" || approval === "session" || approval === "always") return { decision: approval };
  return { decision: "deny", ...(approval instanceof Object && { reason: approval.deny }) };
}
