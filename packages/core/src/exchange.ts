import { CambiumError, concludes, type Entry, type Followed, type Submission } from "@cambium/protocol";
import type { OwnedSession } from "./session.ts";

/** Submits a message or a command and waits for its end, showing `onItem` everything that happens until then. */
export async function exchange(
  session: Pick<OwnedSession, "cursor" | "follow" | "submit">,
  submission: Submission,
  onItem?: (item: Followed) => void,
): Promise<Entry<"turn_end" | "command_end">> {
  const stop = new AbortController();
  const ended = (async () => {
    for await (const item of session.follow(session.cursor, stop.signal)) {
      onItem?.(item);
      if (concludes(item, submission.key)) return item;
    }
    throw new CambiumError("session_closed", "The session was closed before it got to this input.");
  })();
  try {
    return (await Promise.all([ended, session.submit(submission)]))[0];
  } finally {
    stop.abort();
  }
}
