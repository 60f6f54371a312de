import type { Renderer } from "@cambium/cli";
import {
  CambiumError,
  type Cursor,
  eventsOf,
  exchange,
  type Followed,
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
import { type Host, type Mask, maskItem, maskOf, type OpenOptions } from "@cambium/sdk";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
export const ORIGIN: Origin = { door: "pipe", sender: "user", role: "admin" };

/** Pieces are shown once they are whole, and of all ends only that of this input may end the output. */
const UNSHOWN = new Set<Followed["type"]>(["delta", "progress", "fact", "setup", "turn_end", "command_end"]);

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
    maskOf(host),
  );
  // A key that has moved to the new session needs no advice.
  const next = result.switchTo === undefined ? undefined : await host.journal.find(result.switchTo);
  if (next && (next.key === null || next.key !== target.key))
    render({ type: "notice", level: "info", text: `To go on there: cambium --session ${next.id}` });
  // Other processes may have handed this one input of their own, and are waiting for it.
  await session.idle();
  return result;
}

/** Renders what happens until an input has been dealt with, and returns its result. */
export function renderExchange(
  session: Session,
  name: string,
  after: Cursor,
  submission: Submission,
  render: Renderer,
  mask: Mask,
): Promise<ResultEvent> {
  return exchange(session, after, submission, (item) => {
    if (UNSHOWN.has(item.type)) return;
    for (const event of eventsOf(maskItem(item, mask), name)) render(event);
  }).then(
    (end) => resultEventOf(maskItem(end, mask), name),
    (error: unknown) =>
      stopped(hasCode(error, "session_closed") ? "cancelled" : "failed", mask.text(messageOf(error)), name),
  );
}

export function stopped(status: ResultEvent["status"], reason: string, session: string): ResultEvent {
  return { type: "result", status, text: "", session, usage: UNKNOWN_USAGE, refused: 0, reason };
}
