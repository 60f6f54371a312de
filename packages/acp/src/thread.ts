import {
  type AgentContext,
  type ContentBlock,
  methods,
  RequestError,
  type SessionModeState,
  type SessionUpdate,
  type StopReason,
} from "@agentclientprotocol/sdk";
import {
  CambiumError,
  concludes,
  createSequence,
  type Entry,
  type Followed,
  type InputBody,
  messageOf,
  type Origin,
  promptKey,
  type Reply,
  randomId,
} from "@cambium/protocol";
import type { Backend, Conversation, Status } from "./backend.ts";
import { commandsUpdate, linesForMode, modeOf, modesOf, statusUpdates } from "./panel.ts";
import { askedCall, choicesFor } from "./permission.ts";
import { inputOf } from "./prompt.ts";
import { createTranscript, SILENT } from "./transcript.ts";

const ORIGIN: Origin = { door: "editor", sender: "user", role: "admin" };

type End = Entry<"turn_end" | "command_end">;

/** One session of the protocol: a client of the Session port that tells the editor what it follows. */
export interface Thread {
  begin(replay: boolean): Promise<SessionModeState>;
  prompt(blocks: readonly ContentBlock[], signal: AbortSignal): Promise<StopReason>;
  setMode(id: string): Promise<void>;
  cancel(): void;
  close(): Promise<void>;
}

export function openThread(
  backend: Backend,
  conversation: Conversation,
  { client, showsNotices }: { client: AgentContext; showsNotices: boolean },
): Thread {
  const { id: sessionId } = conversation;
  const waiting = new Map<string, PromiseWithResolvers<End> & { signal?: AbortSignal }>();
  const waiterFor = (key: string): string | undefined =>
    waiting.keys().find((own) => own === key || promptKey(own) === key);
  const isOwn = (key: string): boolean => waiterFor(key) !== undefined;
  const transcript = createTranscript(conversation, { showsNotices, isOwn });
  const closing = new AbortController();
  /** Aborted by a cancel, which concerns every prompt sent so far. */
  let prompts = new AbortController();
  const prompting = createSequence();
  let asking: AbortController | undefined;
  let lastStop: Reply["stop"] | undefined;
  let shown: Status;
  let advertised = "";

  async function send(updates: readonly SessionUpdate[]): Promise<void> {
    // Only a closed connection fails here, and that closes the thread.
    for (const update of updates)
      await client.notify(methods.client.session.update, { sessionId, update }).catch(() => undefined);
  }

  async function warn(text: string): Promise<void> {
    await send(await transcript.updatesOf({ type: "notice", level: "warning", text: conversation.mask(text) }));
  }

  async function submit(input: InputBody, key = randomId()): Promise<void> {
    await conversation.session.submit({ ...input, key, origin: ORIGIN });
  }

  async function exchange(input: InputBody, key: string, signal?: AbortSignal): Promise<End> {
    const waiter = { ...Promise.withResolvers<End>(), signal };
    waiting.set(key, waiter);
    try {
      return (await Promise.all([waiter.promise, submit(input, key)]))[0];
    } finally {
      waiting.delete(key);
    }
  }

  async function advertise(): Promise<void> {
    const update = commandsUpdate(conversation.commands);
    if (JSON.stringify(update) === advertised) return;
    advertised = JSON.stringify(update);
    await send([update]);
  }

  async function refresh(): Promise<void> {
    const now = await conversation.status();
    const updates = statusUpdates(shown, now);
    shown = now;
    await send(updates);
  }

  async function ask(question: Entry<"question">, signal: AbortSignal): Promise<void> {
    const options = choicesFor(question);
    const toolCall = askedCall(question, transcript.idOf(question.call), conversation.cwd);
    const { requestPermission } = methods.client.session;
    const refusal = { type: "answer", question: question.question, decision: "deny" } as const;
    const input = await client
      .request(requestPermission, { sessionId, toolCall, options }, { cancellationSignal: signal })
      .then(({ outcome }): InputBody => {
        if (outcome.outcome === "cancelled") return { type: "cancel" };
        return {
          ...refusal,
          decision: options.find(({ optionId }) => optionId === outcome.optionId)?.optionId ?? "deny",
        };
      })
      .catch(
        (error: unknown): InputBody => ({ ...refusal, reason: `the editor could not ask (${messageOf(error)}).` }),
      );
    if (!signal.aborted) await submit(input);
  }

  async function show(item: Followed): Promise<void> {
    if (item.type === "question") {
      asking = new AbortController();
      ask(item, AbortSignal.any([asking.signal, closing.signal])).catch(fail);
    }
    // Another door, a timeout or a cancel may settle a question first.
    const settled = item.type === "answer" || item.type === "turn_end";
    if (settled || (item.type === "result" && item.outcome === "refused")) asking?.abort();
    if (item.type === "reply") lastStop = item.stop;
    if (item.type === "turn_start") {
      lastStop = undefined;
      // A cancel that came while this prompt waited behind another door's turn stopped only that turn.
      if (waiting.get(waiterFor(item.key) ?? "")?.signal?.aborted) await submit({ type: "cancel" });
    }
    await send(await transcript.updatesOf(item));
    if (item.type === "result" || item.type === "command_end" || item.type === "turn_end") await refresh();
  }

  /** Follows one session until a command moves on from it, or until it fails in a way that it could not record. */
  async function follow(after = conversation.cursor): Promise<void> {
    try {
      for await (const item of conversation.session.follow(after, closing.signal)) {
        await show(item);
        const moved = item.type === "command_end" && item.switchTo !== undefined && (await move(item.switchTo));
        for (const [key, { resolve }] of waiting) if (concludes(item, key)) resolve(item);
        if (moved) return;
      }
    } catch (error) {
      if (!closing.signal.aborted) void follow();
      await fail(error);
    }
  }

  async function move(to: string): Promise<boolean> {
    try {
      await conversation.move(to);
    } catch (error) {
      await warn(`This thread stays in its session. ${messageOf(error)}`);
      return false;
    }
    void follow();
    await conversation.start();
    await refresh();
    return true;
  }

  async function fail(error: unknown): Promise<void> {
    if (waiting.size === 0) await warn(messageOf(error));
    for (const { reject } of waiting.values()) reject(new CambiumError("failed", conversation.mask(messageOf(error))));
  }

  async function run(blocks: readonly ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    const input = await inputOf(blocks, conversation, backend);
    if (signal.aborted) return "cancelled";
    const interrupt = (): void => void submit({ type: "cancel" }).catch(() => undefined);
    signal.addEventListener("abort", interrupt);
    try {
      const end = await exchange(input, randomId(), signal);
      await advertise();
      return signal.aborted ? "cancelled" : stopReasonOf(end, lastStop);
    } catch (error) {
      if (signal.aborted) return "cancelled";
      throw error;
    } finally {
      signal.removeEventListener("abort", interrupt);
    }
  }

  return {
    async begin(replay) {
      // A turn that a crash left open is closed first, so that its calls are replayed with their results.
      await conversation.start();
      const { cursor } = conversation;
      if (replay) for await (const entry of conversation.history()) await send(await transcript.updatesOf(entry));
      shown = { ...(await conversation.status()), tasks: [] };
      void follow(cursor);
      // An editor drops updates for a session whose opening it has not yet been told of.
      setImmediate(async () => {
        if (closing.signal.aborted) return;
        for (const warning of conversation.warnings) await warn(warning);
        await advertise().then(refresh).catch(fail);
      });
      return { currentModeId: modeOf(shown), availableModes: modesOf(backend) };
    },
    prompt(blocks, signal) {
      const cancelled = AbortSignal.any([signal, prompts.signal, closing.signal]);
      return prompting.run(() => run(blocks, cancelled));
    },
    async setMode(id) {
      const ids = modesOf(backend).map((mode) => mode.id);
      if (!ids.includes(id)) throw RequestError.invalidParams(undefined, `The modes are ${ids.join(", ")}.`);
      for (const line of linesForMode(id, await conversation.status())) {
        const end = await exchange({ type: "command", line }, SILENT + randomId());
        if (end.type === "command_end" && end.ok === false) throw new CambiumError("failed", end.text);
      }
    },
    cancel() {
      prompts.abort();
      prompts = new AbortController();
    },
    async close() {
      closing.abort();
      for (const { reject } of waiting.values()) reject(new CambiumError("session_closed", "The session was closed."));
      await conversation.close();
    },
  };
}

function stopReasonOf(end: End, lastStop: Reply["stop"] | undefined): StopReason {
  if (end.type === "command_end" || end.status === "done") return "end_turn";
  if (end.status === "cancelled") return "cancelled";
  if (end.status === "incomplete") return lastStop === "length" ? "max_tokens" : "max_turn_requests";
  if (!end.error) return "refusal";
  throw new CambiumError("failed", end.reason ?? "The turn failed.");
}
