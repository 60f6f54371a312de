import { type Entry, type Followed, hasCode, messageOf, type Question } from "@cambium/protocol";
import type { Client, Terminal } from "../terminal/terminal.ts";
import { createActivity, SPIN_MS, taskRows } from "./activity.ts";
import { askForAnswer, questionRows } from "./approval.ts";
import type { Backend, Conversation } from "./backend.ts";
import { menuOf } from "./choices.ts";
import { jobQuestions } from "./job-questions.ts";
import { createOutgoing } from "./outgoing.ts";
import { recentEntries, typedBefore } from "./recent.ts";
import { banner, statusLine } from "./status.ts";
import { CYCLE_MODE, createTranscript } from "./transcript.ts";

/** Whoever waited this long for a turn has probably looked away. */
const BELL_AFTER_MS = 10_000;

/** The interface's stay in one conversation. */
export interface Visit {
  client: Client;
  /** Rejects on a fault of the interface itself. */
  following: Promise<void>;
  /** Stops following, and returns what was sent but never taken. */
  end(): Promise<string>;
}

export async function visit(
  terminal: Terminal,
  backend: Backend,
  conversation: Conversation,
  switchTo: (id: string) => Promise<void>,
): Promise<Visit> {
  const { context } = conversation;
  const ended = new AbortController();
  const transcript = createTranscript(terminal);
  const outgoing = createOutgoing(conversation, backend);
  const ownCommands = new Map<string, string>();
  let activity = createActivity(context.state, Date.now());
  let status = await backend.status();
  let cursor = conversation.cursor;
  let asking: AbortController | undefined;
  let ticker: NodeJS.Timeout | undefined;
  let turnStartedAt = Date.now();
  let actions = Promise.resolve();

  const askForJobs = jobQuestions(terminal, transcript, conversation, ended.signal, act);
  const report = (error: unknown): void => transcript.notice("error", backend.maskText(messageOf(error)));

  /** The user's actions keep their order, and one that fails is only reported. */
  function act(action: () => Promise<unknown>): void {
    actions = actions
      .then(action)
      .catch((error: unknown) => report(error))
      .then(terminal.redraw);
  }

  async function takeBack(count?: number): Promise<void> {
    const text = await outgoing.withdraw(count);
    if (text !== "") terminal.restoreDraft(text);
  }

  function interrupt(): void {
    activity.stop();
    // What waits goes back to the draft first, or it would start the moment the turn stops.
    act(() => takeBack().finally(() => outgoing.submit({ type: "cancel" })));
  }

  async function ask(question: Question): Promise<void> {
    transcript.block(await questionRows(question, terminal.columns));
    terminal.bell();
    asking = new AbortController();
    const signal = AbortSignal.any([asking.signal, ended.signal]);
    void askForAnswer(terminal, question, signal).then((answer) => {
      if (answer) act(() => outgoing.submit({ type: "answer", ...answer }));
      else if (!signal.aborted) interrupt();
    });
  }

  /** Whoever has typed ahead is not waiting to choose, and gets the command's own list instead. */
  const opensPicker = ({ key, choices = [] }: Entry<"command_end">): boolean =>
    ownCommands.has(key) && choices.length > 0 && outgoing.waiting === 0;

  async function afterCommand(end: Entry<"command_end">, line: string, picks: boolean): Promise<void> {
    const { choices = [], data } = end;
    const facts: Record<string, unknown> = typeof data === "object" ? { ...data } : {};
    if (facts.quit === true) return terminal.leave(0);
    if (typeof facts.prompt === "string" && /^\/rewind\b/i.test(line)) terminal.restoreDraft(facts.prompt);
    const remark = end.ok === false ? undefined : await backend.afterCommand(line, end);
    if (remark) transcript.notice("info", remark);
    if (!picks) return;
    void terminal.choose({ ...menuOf(end).choice, signal: ended.signal }).then((at) => {
      const chosen = choices[at ?? -1];
      if (chosen) act(() => outgoing.submit({ type: "command", line: chosen.line }));
    });
  }

  async function react(item: Followed): Promise<void> {
    if (item.type === "answer" || item.type === "result" || item.type === "turn_end") {
      if (item.type !== "result" || !context.state.question) asking?.abort();
    }
    if (item.type === "question") await ask(item);
    else if (item.type === "fact") await askForJobs(item);
    else if (item.type === "turn_start") turnStartedAt = item.at;
    else if (item.type === "turn_end" && item.status !== "cancelled" && item.at - turnStartedAt >= BELL_AFTER_MS)
      terminal.bell();
    else if (item.type === "input") outgoing.taken(item.key);
    else if (item.type === "command" && outgoing.taken(item.key)) ownCommands.set(item.key, item.line);
    else if (item.type === "command_end") {
      const [line, picks] = [ownCommands.get(item.key), opensPicker(item)];
      ownCommands.delete(item.key);
      const target = item.switchTo;
      if (line !== undefined) act(() => afterCommand(item, line, picks));
      if (target && target !== conversation.id) void switchTo(target).catch((error: unknown) => report(error));
    }
  }

  function tick(): void {
    const progress = activity.progress(Date.now());
    if (progress) transcript.notice("info", progress);
    terminal.redraw();
  }

  /** No timer runs at an idle prompt. */
  function keepTime(): void {
    if (activity.moving && !ended.signal.aborted) ticker ??= setInterval(tick, SPIN_MS);
    else {
      clearInterval(ticker);
      ticker = undefined;
    }
  }

  async function follow(): Promise<void> {
    try {
      for await (const item of backend.mask(conversation.follow(cursor, ended.signal))) {
        await transcript.take(
          item.type === "command_end" && opensPicker(item) ? { ...item, text: menuOf(item).text } : item,
        );
        activity.take(item, Date.now());
        await react(item);
        if ("cursor" in item) cursor = item.cursor;
        if ("cursor" in item || item.type === "notice") status = await backend.status();
        keepTime();
        terminal.redraw();
      }
    } catch (error) {
      // A full disk stops the turn without an entry to say so. The session takes input again once there is room.
      if (!hasCode(error, "journal")) throw error;
      transcript.notice("error", error.message);
      activity = createActivity({ ...context.state, turn: null }, Date.now());
      keepTime();
      return follow();
    }
  }

  const { entries, turns, hidden } = await recentEntries(conversation);
  terminal.print(banner(backend, context.state, status, turns, terminal.columns));
  if (hidden) transcript.notice("info", "Only the latest turns are shown. /search finds the earlier ones.");
  for await (const item of backend.mask(yielding(entries))) await transcript.take(item);
  const following = follow();
  await backend.start();
  keepTime();

  const client: Client = {
    get busy() {
      return activity.busy || outgoing.waiting > 0;
    },
    get commands() {
      return backend.commands;
    },
    send: (text, delivery) =>
      act(() =>
        outgoing.send(text, delivery).catch((error: unknown) => {
          terminal.restoreDraft(text);
          throw error;
        }),
      ),
    interrupt,
    disconnect: () => act(backend.disconnect),
    cycleMode: () => act(() => outgoing.submit({ type: "command", line: CYCLE_MODE })),
    takeBack() {
      if (outgoing.waiting > 0) act(() => takeBack(1));
      return outgoing.waiting > 0;
    },
    history: () => typedBefore(conversation).catch(() => []),
    files: () => backend.files().catch(() => []),
    activity: (width) => [
      ...transcript.unfinished(),
      ...activity.rows(width, Date.now(), transcript.amongCalls),
      ...(activity.busy && !activity.moving ? [] : taskRows(status.tasks, width)),
      ...(activity.busy ? outgoing.rows(width) : []),
    ],
    status: (width) => statusLine(context.state, status, width),
  };

  return {
    client,
    following,
    async end() {
      await actions;
      ended.abort();
      keepTime();
      return outgoing.withdraw().catch(() => "");
    },
  };
}

async function* yielding<Item>(items: readonly Item[]): AsyncIterable<Item> {
  yield* items;
}
