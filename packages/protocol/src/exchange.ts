import type { Cursor, Entry } from "./entry.ts";
import { CambiumError } from "./errors.ts";
import { concludes } from "./event.ts";
import type { Submission } from "./journal.ts";
import type { Followed, Session } from "./session.ts";

/**
 * Submits a message or a command and waits for its end, showing `onItem` all that happens after the cursor.
 * `signal` ends the wait, not the work.
 */
export async function exchange(
  session: Session,
  after: Cursor,
  submission: Submission,
  onItem?: (item: Followed) => void,
  signal?: AbortSignal,
): Promise<Entry<"turn_end" | "command_end">> {
  const stop = new AbortController();
  const ended = (async () => {
    for await (const item of session.follow(after, signal ? AbortSignal.any([signal, stop.signal]) : stop.signal)) {
      onItem?.(item);
      if (concludes(item, submission.key)) return item;
    }
    signal?.throwIfAborted();
    throw new CambiumError("session_closed", "The session was closed before it got to this input.");
  })();
  try {
    return (await Promise.all([ended, session.submit(submission)]))[0];
  } finally {
    stop.abort();
  }
}
