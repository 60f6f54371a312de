import { counted, type Ending, hasCode, type TurnEnd, type TurnState, typedAt } from "@cambium/protocol";
import { SUSPENDED } from "./abort.ts";
import { runCalls } from "./calls.ts";
import { requestReply } from "./request.ts";
import type { Work } from "./runtime.ts";
import { endTurn, failure, noteOf, openTurn, takeInputs } from "./turn.ts";

/**
 * The one loop. It keeps no state of its own: what to do next is read from the journal's, so a turn that is
 * taken up after a crash runs through the same lines as a new one.
 */
export async function runTurn(given: Work): Promise<TurnEnd | undefined> {
  const cut = given.stage.director?.signal;
  const work = cut ? { ...given, signal: AbortSignal.any([given.signal, cut]) } : given;
  try {
    for (;;) {
      work.signal.throwIfAborted();
      if (openTurn(work).pending.length > 0) {
        await runCalls(work);
        continue;
      }
      await takeInputs(work);
      const ending = await directed(work, endingOf(openTurn(work), work));
      if (ending) return await endTurn(work, ending);
      await requestReply(work);
    }
  } catch (error) {
    if (work.signal.reason === SUSPENDED) return undefined;
    const ending = work.signal.aborted && !hasCode(error, "journal") ? CANCELLED : failure(error);
    // If the end cannot be recorded either, the first failure is the one worth telling.
    return await endTurn(work, ending).catch((later: unknown) =>
      Promise.reject(hasCode(error, "journal") ? error : later),
    );
  }
}

const CANCELLED: Ending = { status: "cancelled", reason: "Interrupted." };

/** A director may end a turn early, or go on with one that the model has finished. It cannot lift a limit. */
async function directed(work: Work, ending: Ending | undefined): Promise<Ending | undefined> {
  const { director } = work.stage;
  if (!director || (ending && ending.status !== "done")) return ending;
  const next = await director.next(ending !== undefined, work.signal);
  if (typeof next !== "string") return next ?? ending;
  const limit = endingOf({ ...openTurn(work), stop: null }, work);
  if (!limit) await work.log.append([noteOf(work, next)]);
  return limit;
}

function endingOf(
  { stop, steps, cutOffs, empties, origin }: TurnState,
  { runtime: { settings, defaultMaxTurns, fixedMaxTurns }, budget, stage, session }: Work,
): Ending | undefined {
  if (stop === "end") return { status: "done" };
  // A child has its parent's origin, and its parent does wait.
  if (stop === "empty" && origin.quiet && !session.parent) return { status: "done", text: "" };
  if (stop === "empty" && empties > 1)
    return incomplete("The model gave no answer: its reply was empty twice in a row.");
  if (stop === "refusal")
    return { status: "failed", reason: "The model declined to answer. Rephrase the request, or try another model." };
  if (stop === "length" || cutOffs > settings.output_retries) {
    return incomplete(
      typedAt(origin.door, "The reply was cut off by its output budget. Raise that with /max-tokens N, or max_tokens."),
    );
  }
  const maxTurns = settings.max_turns ?? (stage.director?.capped ? undefined : defaultMaxTurns);
  if (maxTurns !== undefined && steps >= maxTurns) {
    if (fixedMaxTurns)
      return incomplete("The model did not finish in the turns it is given. Try again, or another model.");
    return incomplete(`Stopped at the limit of ${counted(maxTurns, "model turn")} (--max-turns).`);
  }
  const exhausted = budget.exhausted();
  return exhausted === undefined ? undefined : incomplete(exhausted);
}

function incomplete(reason: string): Ending {
  return { status: "incomplete", reason };
}
