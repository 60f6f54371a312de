import { type Answer, type Followed, jobAnswerOf, jobUpdateOf, randomId } from "@cambium/protocol";
import type { Terminal } from "../terminal/terminal.ts";
import { bold } from "../text/style.ts";
import { askForAnswer, questionRows } from "./approval.ts";
import type { Conversation } from "./backend.ts";
import { answerRows } from "./blocks.ts";
import { ORIGIN } from "./outgoing.ts";
import type { Transcript } from "./transcript.ts";

/** Puts the questions of a conversation's jobs to the user. Dismissing one leaves it open, and stops nothing. */
export function jobQuestions(
  terminal: Terminal,
  transcript: Transcript,
  { id: session, context: { journal } }: Conversation,
  ended: AbortSignal,
  act: (action: () => Promise<unknown>) => void,
): (item: Followed) => Promise<void> {
  const asking = new Map<string, { question: string; settled: AbortController }>();
  const submit = (job: string, answer: Answer): Promise<boolean> =>
    journal.submit(job, { type: "answer", key: randomId(), origin: ORIGIN, ...answer });

  return async (item) => {
    if (!jobUpdateOf(item) || !("cursor" in item)) return;
    // What is followed is masked, and a person must see the very call that they approve.
    const [exact] = await journal.after(session, item.cursor - 1, 1);
    const update = exact && jobUpdateOf(exact);
    if (!update) return;
    const { id, question } = update;
    const earlier = asking.get(id);
    earlier?.settled.abort();
    asking.delete(id);
    const given = earlier && (await jobAnswerOf(journal, id, earlier.question));
    if (given && given.origin.door !== ORIGIN.door) transcript.block(answerRows(given, terminal.columns));
    if (!question) return;
    transcript.block([bold(`Job ${id} asks:`), ...(await questionRows(question, terminal.columns))]);
    terminal.bell();
    const settled = new AbortController();
    asking.set(id, { question: question.question, settled });
    const signal = AbortSignal.any([settled.signal, ended]);
    void askForAnswer(terminal, question, signal, id).then((answer) => {
      if (answer) act(() => submit(id, answer));
      else if (!signal.aborted) transcript.notice("info", `Job ${id} still waits. /job asks again.`);
    });
  };
}
