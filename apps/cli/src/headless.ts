import type { Renderer } from "@cambium/cli";
import {
  CambiumError,
  type Cursor,
  eventsOf,
  exchange,
  hasCode,
  type InputBody,
  messageOf,
  type Origin,
  type ResultEvent,
  randomId,
  resultEventOf,
  type Session,
  type Submission,
  UNKNOWN_USAGE,
} from "@cambium/protocol";
import type { Host, OpenOptions } from "@cambium/sdk";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
export const ORIGIN: Origin = { door: "pipe", sender: "user", role: "admin" };

/** Owns a session for one input. */
export async function runOwned(
  host: Host,
  target: OpenOptions,
  input: InputBody,
  render: Renderer,
): Promise<ResultEvent> {
  const session = await host.open({ ...target, unchecked: input.type === "command" }).catch((error: unknown) => {
    if (!hasCode(error, "session_busy")) throw error;
    throw new CambiumError(
      "session_busy",
      `${error.message} Add --fork to continue in a copy, or --attach to hand it this prompt.`,
    );
  });
  const submission: Submission = { ...input, key: randomId(), origin: ORIGIN };
  await session.start();
  // Closing interrupts the turn and records its end. A prompt that has not started must not run on the next resume.
  const interrupt = (): void =>
    void host.journal.withdraw(session.id, submission.key).then(session.close, session.close);
  for (const signal of SIGNALS) process.on(signal, interrupt);
  const result = await renderExchange(
    session,
    session.context.info.key ?? session.id,
    session.cursor,
    submission,
    render,
  );
  // Other processes may have handed this one input of their own, and are waiting for it.
  await session.idle();
  return result;
}

/** Renders all but the results, since only that of this input may end the output. */
export function renderExchange(
  session: Session,
  name: string,
  after: Cursor,
  submission: Submission,
  render: Renderer,
): Promise<ResultEvent> {
  return exchange(session, after, submission, (item) => {
    for (const event of eventsOf(item, name)) if (event.type !== "result") render(event);
  }).then(
    (end) => resultEventOf(end, name),
    (error: unknown) => stopped(hasCode(error, "session_closed") ? "cancelled" : "failed", messageOf(error), name),
  );
}

export function stopped(status: ResultEvent["status"], reason: string, session: string): ResultEvent {
  return { type: "result", status, text: "", session, usage: UNKNOWN_USAGE, refused: 0, reason };
}
