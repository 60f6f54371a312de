import {
  CambiumError,
  type Ending,
  type EntryBody,
  type Input,
  messageOf,
  type Note,
  outranks,
  ProviderError,
  type Submission,
  type TurnEnd,
  type TurnState,
  UNKNOWN_USAGE,
} from "@cambium/protocol";
import { settleCutCalls } from "./results.ts";
import type { Work } from "./runtime.ts";
import { refreshSetup } from "./setup.ts";

export type MessageSubmission = Extract<Submission, { type: "message" }>;

export function openTurn({ log }: Pick<Work, "log">): TurnState {
  if (!log.state.turn) throw new CambiumError("failed", "No turn is running.");
  return log.state.turn;
}

/** Resolves to `false` if there is no turn to run: the message was withdrawn first, or its turn has already failed. */
export async function startTurn(work: Work, message: MessageSubmission): Promise<boolean> {
  const { key, origin, resumes, steps } = message;
  const start: EntryBody = { type: "turn_start", key, origin, resumes, steps };
  let setup: EntryBody[];
  try {
    setup = await refreshSetup(work);
  } catch (error) {
    // Left in the inbox, the message would block those behind it, and run unbidden once the fault was mended.
    const nothing = { keys: [message.key], text: "", usage: UNKNOWN_USAGE, refused: 0 };
    await work.log.consume(message.key, [start, { type: "turn_end", ...nothing, ...failure(error) }]);
    return false;
  }
  return work.log.consume(message.key, [...setup, start, ...(resumes ? [] : [inputOf(work, message)])]);
}

/** Takes in what arrived during the turn: notes, and steering from anyone with at least the turn's authority. */
export async function takeInputs(work: Work): Promise<void> {
  const { role } = openTurn(work).origin;
  for (const waiting of await work.runtime.journal.inbox(work.session.info.id)) {
    if (waiting.type === "note") await work.log.consume(waiting.key, [noteOf(work, waiting.text, waiting.topic)]);
    if (waiting.type === "message" && waiting.delivery === "steer" && !outranks(role, waiting.origin.role)) {
      await work.log.consume(waiting.key, [inputOf(work, waiting)]);
    }
  }
}

export async function endTurn(work: Work, reached: Ending): Promise<TurnEnd> {
  await settleCutCalls(work.log, "all");
  const ending = (await work.stage.director?.conclude?.(turnEndOf(work, reached))) ?? reached;
  for (const feature of work.runtime.features ?? []) {
    try {
      await feature.afterTurn?.(turnEndOf(work, ending), work.session);
    } catch (error) {
      work.session.emit({ type: "notice", level: "warning", text: messageOf(error) });
    }
  }
  const end = turnEndOf(work, ending);
  await work.log.append([end], { sync: true });
  return end;
}

/** Closes a turn that its process did not live to finish. No hook runs: the project may have changed since. */
export async function abandonTurn(work: Pick<Work, "log">): Promise<void> {
  await settleCutCalls(work.log, "all");
  await work.log.append([
    turnEndOf(work, { status: "cancelled", reason: "Cambium stopped before this turn was finished." }),
  ]);
}

export function noteOf({ log }: Pick<Work, "log">, text: string, topic?: string): Note {
  return { type: "note", label: log.nextLabel("n"), text, ...(topic && { topic }) };
}

export function failure(error: unknown): Ending {
  const code = error instanceof CambiumError ? error.code : "failed";
  return {
    status: "failed",
    reason: messageOf(error),
    error: { code, ...(error instanceof ProviderError && { kind: error.kind }) },
  };
}

function inputOf({ log }: Work, { key, origin, content }: MessageSubmission): Input {
  return { type: "input", label: log.nextLabel("u"), key, origin, content };
}

function turnEndOf(work: Pick<Work, "log">, ending: Ending): TurnEnd {
  const { keys, text, usage, refused } = openTurn(work);
  return { type: "turn_end", keys, text, usage, refused, ...ending };
}
