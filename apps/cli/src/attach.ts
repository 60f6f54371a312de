import type { Renderer } from "@cambium/cli";
import { type InputBody, type Journal, type ResultEvent, randomId } from "@cambium/protocol";
import { connectSession, journalOf, type Surroundings, type Target } from "@cambium/sdk";
import { findTarget, loadMask } from "@cambium/sdk/program";
import { UsageError } from "./exit.ts";
import { ORIGIN, renderExchange, stopped } from "./headless.ts";
import { onInterrupt } from "./interrupt.ts";

const OWNER_CHECK_MS = 2000;

/** Submits to a session that another process owns, and follows it to the end of that input. */
export async function attach(
  surroundings: Surroundings,
  target: Target,
  input: InputBody,
  render: Renderer,
): Promise<ResultEvent> {
  const journal = await journalOf(surroundings);
  let check: NodeJS.Timeout | undefined;
  try {
    const info = await findTarget(journal, surroundings.cwd, target);
    if (!info || (await isFree(journal, info.id)))
      throw new UsageError("No process has that session open. Leave out --attach to run it here.");
    const mask = await loadMask(surroundings);
    const name = info.key ?? info.id;
    const key = randomId();
    const left = Promise.withResolvers<ResultEvent>();
    const leave = async (status: ResultEvent["status"], reason: string): Promise<void> => {
      const withdrawn = await journal.withdraw(info.id, key);
      if (!withdrawn && status === "cancelled")
        await journal.submit(info.id, { type: "cancel", key: randomId(), origin: ORIGIN });
      left.resolve(stopped(status, reason, name));
    };
    onInterrupt(() => leave("cancelled", "Interrupted.").catch(left.reject));
    check = setInterval(async () => {
      if (await isFree(journal, info.id))
        leave("failed", "The process that had the session open has ended.").catch(left.reject);
    }, OWNER_CHECK_MS);
    const session = connectSession(journal, info.id);
    return await Promise.race([
      renderExchange(session, name, await journal.cursor(), { ...input, key, origin: ORIGIN }, render, mask),
      left.promise,
    ]);
  } finally {
    clearInterval(check);
    await journal.close();
  }
}

function isFree(journal: Journal, session: string): Promise<boolean> {
  return journal.own(session).then(
    (owner) => owner.release().then(() => true),
    () => false,
  );
}
