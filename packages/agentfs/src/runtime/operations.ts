import { once } from "node:events";
import type { Conversation } from "./conversation.ts";
import { keyOf } from "./events.ts";
import { type Frame, FrameError } from "./frames.ts";
import type { Request } from "./requests.ts";
import type { Sessions } from "./sessions.ts";

/** Whoever made a request. */
export interface Caller {
  reply(frames: readonly Frame[]): void;
  /** Aborts when it has gone. Its runs go on. */
  signal: AbortSignal;
}

/** Resolves when all that answers the request has been sent. */
export async function perform(sessions: Sessions, request: Request, caller: Caller): Promise<void> {
  switch (request.op) {
    case "ping":
      return caller.reply([{ type: "pong", id: request.id, agent: sessions.agent, pid: process.pid }]);
    case "send":
      return send(sessions, request, caller);
    case "resume":
      return resume(sessions, request, caller);
    case "open":
      return open(sessions, request, caller);
    case "cancel":
      return cancel(sessions, request, caller);
    case "approve":
      return approve(sessions, request, caller);
    case "start":
      await sessions.start(request.session, request);
      return caller.reply([{ type: "ok", op: "start", session: request.session, pid: process.pid }]);
  }
}

async function send(
  sessions: Sessions,
  { id, input, cwd, ...request }: Request<"send">,
  caller: Caller,
): Promise<void> {
  const session = sessions.named(request.session);
  const ours = (frames: Frame[]): Frame[] => frames.filter(({ run }) => run === id);
  const isOver = (frames: Frame[]): boolean => frames.some(({ type }) => type === "done");
  const { past, next, fresh, live } = await sessions.with(
    session,
    async (conversation) => {
      const following = conversation.follow(caller.signal);
      const content = [{ type: "text" as const, text: input }];
      const fresh = await conversation.submit({ type: "message", content, delivery: "queue" }, keyOf(id));
      sessions.makeCurrent(session);
      return { ...following, fresh, live: fresh || (await conversation.isWaiting(id)) || isRunning(conversation, id) };
    },
    cwd,
  );
  if (!fresh) {
    const before = ours(await past());
    caller.reply(before);
    if (isOver(before)) return;
    // A run that was cancelled while it waited has left no entry.
    if (!live && before.length === 0)
      return caller.reply([{ type: "done", session, run: id, status: "cancelled", text: "" }]);
  }
  for await (const [frames] of next) {
    caller.reply(ours(frames));
    if (isOver(ours(frames))) return;
  }
}

/** Replays what came after a cursor, and follows the session until it is idle. */
async function resume(sessions: Sessions, request: Request<"resume">, caller: Caller): Promise<void> {
  const session = sessions.named(request.session);
  const conversation = await sessions.known(session);
  const { past, next } = conversation.follow(caller.signal);
  const busy = await conversation.isBusy();
  caller.reply((await past()).filter(({ cursor = 0 }) => cursor > request.after));
  if (busy) {
    for await (const [frames] of next) {
      caller.reply(frames);
      if (frames.some(({ type }) => type === "done") && !(await conversation.isBusy(frames.at(-1)?.cursor))) break;
    }
  }
  caller.reply([{ type: "ok", op: "resume", session }]);
}

/** For an interface that uses the journal itself, and so lacks only a running session and what no entry holds. */
async function open(sessions: Sessions, request: Request<"open">, { reply, signal }: Caller): Promise<void> {
  const session = sessions.named(request.session);
  const left = once(signal, "abort");
  await sessions.with(session, async ({ id, cursor, status, commands }) => {
    sessions.makeCurrent(session);
    reply([{ type: "ok", op: "open", session, id, cursor, status: status(), commands: commands() }]);
    if (!request.follow) return;
    sessions.listen(session, signal, (item) =>
      reply([
        "cursor" in item
          ? { type: "entry", session, cursor: item.cursor, status: sessions.open.get(session)?.status() }
          : { type: "transient", session, item },
      ]),
    );
  });
  if (request.follow) await left;
}

async function cancel(sessions: Sessions, { id, session }: Request<"cancel">, caller: Caller): Promise<void> {
  await sessions.settled();
  for (const [name, conversation] of sessions.open) {
    if ((session ?? name) !== name || conversation.closed) continue;
    const withdrawn = await conversation.withdraw(id);
    if (!withdrawn && !isRunning(conversation, id)) continue;
    if (!withdrawn) await conversation.submit({ type: "cancel" });
    return caller.reply([{ type: "ok", op: "cancel", session: name, run: id }]);
  }
  throw new FrameError("ESRCH", `No run ${JSON.stringify(id)} is going on or waiting.`);
}

async function approve(
  sessions: Sessions,
  { run, id, decision, reason }: Request<"approve">,
  caller: Caller,
): Promise<void> {
  for (const [session, conversation] of sessions.open) {
    if (!isRunning(conversation, run) || conversation.state.question?.question !== id) continue;
    await conversation.submit({
      type: "answer",
      question: id,
      decision: decision === "allow" ? "once" : decision,
      reason,
    });
    return caller.reply([{ type: "ok", op: "approve", session, run, id }]);
  }
  throw new FrameError("ENOENT", `The run ${JSON.stringify(run)} has no open request ${JSON.stringify(id)}.`);
}

function isRunning({ state }: Conversation, run: string): boolean {
  return state.turn?.keys.includes(keyOf(run)) ?? false;
}
