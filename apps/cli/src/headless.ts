import { setImmediate } from "node:timers/promises";
import type { Renderer } from "@cambium/cli";
import {
  addUsage,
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
  type Usage,
} from "@cambium/protocol";
import { type Host, type Mask, maskOf, type OpenOptions, type OwnedSession } from "@cambium/sdk";
import { jobsOf, maskItem } from "@cambium/sdk/program";
import { onInterrupt } from "./interrupt.ts";
import { PROGRAM } from "./program.ts";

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
  let interrupted = false;
  const close = (): Promise<unknown> => Promise.all([jobsOf(host)?.close(), session.close()]);
  function interrupt(): void {
    interrupted = true;
    void host.journal.withdraw(session.id, submission.key).then(close, close);
  }
  onInterrupt(interrupt);
  const result = await renderExchange(
    session,
    session.context.info.key ?? session.id,
    session.cursor,
    submission,
    render,
    maskOf(host),
  );
  // A command has no way to end but well or badly.
  if (interrupted && input.type === "command" && result.status === "failed") result.status = "cancelled";
  // A key that has moved to the new session needs no advice.
  const next = result.switchTo === undefined ? undefined : await host.journal.find(result.switchTo);
  if (next && (next.key === null || next.key !== target.key))
    render({ type: "notice", level: "info", text: `To go on there: ${PROGRAM} --session ${next.id}` });
  // Other processes may have handed this one input of their own, and are waiting for it.
  await session.idle();
  const used = await awaitJobs(host, session, render);
  if (used.length === 0) return result;
  const usage = used.reduce(addUsage, result.usage);
  return { ...result, usage, ...(interrupted ? { status: "cancelled", reason: "Interrupted." } : {}) };
}

/** Jobs end with this process, so it stays until they have, and shows their news. Resolves to what they used. */
async function awaitJobs(host: Host, session: OwnedSession, render: Renderer): Promise<Usage[]> {
  const jobs = jobsOf(host);
  if (!jobs?.active) return [];
  const stop = new AbortController();
  const showing = (async () => {
    for await (const item of session.follow(session.cursor, stop.signal))
      if (item.type === "notice") render(maskItem(item, maskOf(host)));
  })();
  render({ type: "notice", level: "info", text: "Waiting for the jobs to end. An interrupt cancels them." });
  const used = await jobs.idle();
  // The last news is still on its way through the follower.
  await setImmediate();
  stop.abort();
  await showing;
  return used;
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
    // A command that goes on as a turn has not ended yet, and may have something to say first.
    if (UNSHOWN.has(item.type) && !(item.type === "command_end" && item.prompt)) return;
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
