import { isLocal, type Origin, outranks, type Submission } from "@cambium/protocol";
import { SUSPENDED } from "./abort.ts";
import { type CommandSubmission, isImmediate, runCommand, startCommand } from "./command.ts";
import { runTurn } from "./loop.ts";
import { settleCutCalls } from "./results.ts";
import type { Work } from "./runtime.ts";
import { abandonTurn, type MessageSubmission, noteOf, startTurn } from "./turn.ts";

/** Acts on a session's inbox: one turn or command at a time, with answers and cancels never waiting behind it. */
export interface Inbox {
  /** Looks at the inbox now, also after a failure has stopped it. */
  wake(): void;
  /** Takes up the turn that a crash left open. */
  continueTurn(): void;
  interrupt(): void;
  /** Resolves once nothing runs and nothing that could run waits. */
  idle(): Promise<void>;
  /** Interrupts what runs and waits until its end is recorded, or with `suspend` until it has stopped. */
  close(suspend?: boolean): Promise<void>;
}

export function serveInbox(parts: Omit<Work, "signal">, onInterrupt: () => void): Inbox {
  const { runtime, log, session } = parts;
  const closing = new AbortController();
  const running = new Set<Promise<void>>();
  let current: { controller: AbortController; origin: Origin } | undefined;
  let scanning = false;
  let again = false;
  let failed = false;
  /** Inputs that were queued behind a move to another session, and so are not meant for this one. */
  let held: readonly string[] = [];

  /** A failure here could not be journalled, so followers are told directly and the inbox rests until new input. */
  function track(work: Promise<unknown>, after?: () => void): void {
    // What the work waits for, such as an answer from another process or a resident program, may not keep Node alive.
    const hold = setInterval(() => undefined, 2 ** 31 - 1);
    const tracked: Promise<void> = work
      .then(undefined, (error: unknown) => {
        failed = true;
        log.feed.fail(error);
      })
      .then(() => {
        clearInterval(hold);
        running.delete(tracked);
        after?.();
      });
    running.add(tracked);
  }

  function occupy(origin: Origin, task: (work: Work) => Promise<unknown>): void {
    const controller = new AbortController();
    current = { controller, origin };
    track(task({ ...parts, signal: controller.signal }), () => {
      current = undefined;
      parts.stage.director = runtime.director;
      scan();
    });
  }

  function scan(): void {
    again = scanning;
    if (scanning || failed || closing.signal.aborted) return;
    scanning = true;
    track(takeAll(), () => {
      scanning = false;
      if (again) scan();
    });
  }

  async function takeAll(): Promise<void> {
    // Once one input has had to wait, so must those behind it, even if the turn ends meanwhile.
    let waiting = false;
    for (const submission of await runtime.journal.inbox(session.info.id)) {
      if (closing.signal.aborted) return;
      if (held.includes(submission.key)) continue;
      waiting ||= current !== undefined;
      await (waiting ? takeUrgent(submission) : take(submission));
    }
  }

  async function take(submission: Submission): Promise<void> {
    if (submission.type === "note")
      await log.consume(submission.key, [noteOf(parts, submission.text, submission.topic)]);
    else if (submission.type === "message" || submission.type === "command") {
      occupy(submission.origin, async (work) => {
        if (log.state.turn) await abandonTurn(work);
        // A command's message goes ahead of whatever was queued behind the command.
        const message = submission.type === "message" ? submission : await command(work, submission);
        if (message && (await startTurn(work, message))) await runTurn(work);
      });
    } else await takeUrgent(submission);
  }

  async function command(work: Work, submission: CommandSubmission): Promise<MessageSubmission | undefined> {
    if (!(await startCommand(work, submission))) return undefined;
    const { message, director, switchTo } = await runCommand(work, submission);
    if (director) work.stage.director = director;
    if (switchTo === undefined) return message;
    // Their door takes them back as it leaves. If it stays, its next input releases them.
    held = (await runtime.journal.inbox(session.info.id))
      .filter(
        ({ type, origin }) => (type === "message" || type === "command") && origin.door === submission.origin.door,
      )
      .map(({ key }) => key);
    return undefined;
  }

  async function takeUrgent(submission: Submission): Promise<void> {
    const { key, origin } = submission;
    if (submission.type === "cancel") {
      const own = origin.sender === current?.origin.sender && !outranks(current.origin.role, origin.role);
      if (own || origin.role === "admin") interrupt();
      await log.consume(key, []);
    } else if (submission.type === "answer") {
      const { question, decision, reason } = submission;
      const open = log.state.question;
      const counts = open?.question === question && origin.role === "admin" && (!open.localOnly || isLocal(origin));
      await log.consume(key, counts ? [{ type: "answer", question, decision, reason, origin }] : []);
    } else if (submission.type === "command" && isImmediate(runtime, submission)) {
      const work = { ...parts, signal: closing.signal };
      if (await startCommand(work, submission)) track(runCommand(work, submission), scan);
    }
  }

  function interrupt(): void {
    current?.controller.abort();
    onInterrupt();
  }

  async function idle(): Promise<void> {
    while (running.size > 0) await Promise.all(running);
  }

  const unwatch = runtime.journal.watch(session.info.id, "inbox", scan);
  return {
    wake() {
      failed = false;
      held = [];
      scan();
    },
    continueTurn() {
      if (!log.state.turn || current) return;
      occupy(log.state.turn.origin, async (work) => {
        await settleCutCalls(log, "started");
        await runTurn(work);
      });
    },
    interrupt,
    idle,
    async close(suspend) {
      unwatch();
      closing.abort();
      if (suspend) current?.controller.abort(SUSPENDED);
      interrupt();
      await idle();
    },
  };
}
