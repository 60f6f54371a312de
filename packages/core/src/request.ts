import {
  costOf,
  estimatePrompt,
  estimateText,
  type ModelReply,
  type ModelRequest,
  modelKey,
  ProviderError,
  type Reply,
  textOf,
  UNKNOWN_USAGE,
  unlessAborted,
} from "@cambium/protocol";
import { GRACE_MS, SUSPENDED } from "./abort.ts";
import { requirePrice } from "./budget.ts";
import type { Work } from "./runtime.ts";
import { noteOf } from "./turn.ts";

const DEFAULT_RETRY_CEILING = 32_768;
const AFTER_EMPTY = "Your reply was empty. Go on with the task, or give your final answer.";

/** Gets one reply into the journal, first mending what a different request can mend. */
export async function requestReply(work: Work): Promise<void> {
  // The same request would most likely get the same silence.
  if (work.log.state.turn?.stop === "empty") await work.log.append([noteOf(work, AFTER_EMPTY)]);
  await prepare(work);
  // A hook may have run a child, which draws on the same budget.
  if (work.budget.exhausted()) return;
  let thinkingDropped = false;
  let overflows = 0;
  for (;;) {
    try {
      return await requestWhole(work);
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      const refused = work.log.state.messages;
      if (error.kind === "stale_thinking" && !thinkingDropped) {
        thinkingDropped = true;
        await work.log.append([{ type: "edit", reason: "stale_thinking", changes: [], dropThinking: true }]);
      } else if (error.kind === "overflow" && overflows++ < work.runtime.settings.context_request_buffer_retries) {
        await prepare(work, error);
      }
      if (work.log.state.messages === refused) throw error;
      if (work.budget.exhausted()) return;
    }
  }
}

async function prepare({ runtime, session, signal }: Work, overflow?: ProviderError): Promise<void> {
  for (const feature of runtime.features ?? []) {
    if (feature.beforeRequest)
      await unlessAborted(feature.beforeRequest({ session, signal, overflow }), signal, GRACE_MS);
  }
}

/** Asks again with twice the output budget while that is what cuts the reply off. */
async function requestWhole(work: Work): Promise<void> {
  const { log, runtime } = work;
  const { model, maxTokens: chosen } = log.state.settings;
  const ceiling =
    runtime.settings.output_retry_max_tokens ?? chosen ?? runtime.settings.max_tokens ?? DEFAULT_RETRY_CEILING;
  let asked = log.state.learnedMaxTokens[modelKey(model)] ?? chosen ?? undefined;
  for (let retries = 0; ; retries++) {
    const reply = await send(work, asked);
    const sent = reply.maxTokens ?? ceiling;
    const canGrow = sent < ceiling && sent >= (asked ?? 0) && retries < runtime.settings.output_retries;
    const delivered = runtime.streaming && textOf(reply.blocks).trim() !== "";
    if (reply.stop !== "length" || !canGrow || delivered || work.budget.exhausted()) {
      const learned = retries > 0 && reply.stop !== "length" ? { learnedMaxTokens: reply.maxTokens } : {};
      await log.append([{ ...replyEntry(work, reply), ...learned }]);
      return;
    }
    asked = Math.min(sent * 2, ceiling);
    await log.append([{ type: "spend", cause: "cut_off", usage: reply.usage }]);
    log.feed.publish({ type: "discard" });
    log.feed.publish({
      type: "notice",
      level: "info",
      text: `The reply was cut off at ${sent} tokens; asking again with ${asked}.`,
    });
  }
}

async function send(work: Work, maxTokens: number | undefined): Promise<ModelReply> {
  const { runtime, log, session, signal } = work;
  const { system, tools, messages, settings } = log.state;
  const { model, thinking } = settings;
  if (runtime.settings.max_cost !== undefined) requirePrice(runtime.settings, model, await session.describeModel());
  const effort = settings.effort ?? undefined;
  const readBlob: ModelRequest["readBlob"] = (id) => runtime.journal.getBlob(id);
  const request: ModelRequest = {
    session: session.info.id,
    model,
    system,
    tools,
    messages,
    effort,
    thinking,
    maxTokens,
    readBlob,
  };
  let shown = "";
  try {
    const replying = runtime.provider.complete(request, {
      session,
      signal,
      onAttempt: runtime.onAttempt,
      onChunk: () => runtime.onChunk?.(session),
      emit(event) {
        if (event.type === "delta" && event.kind === "text") shown += event.text;
        if (event.type === "discard") shown = "";
        log.feed.publish(event);
      },
    });
    const reply = await unlessAborted(replying, signal);
    await charge(work, request, reply);
    return reply;
  } catch (error) {
    if (signal.aborted && signal.reason !== SUSPENDED && shown.trim() !== "") {
      // What the person saw stays in the conversation, so that they can refer to it.
      const partial = { model, blocks: [{ type: "text" as const, text: shown }], usage: UNKNOWN_USAGE };
      await log.append([replyEntry(work, { ...partial, stop: "interrupted" })]);
    } else if (shown !== "") log.feed.publish({ type: "discard" });
    throw error;
  }
}

/** Limits must hold also with a server that reports no usage, so they go by an estimate then. */
async function charge(
  { budget, session, runtime }: Work,
  request: ModelRequest,
  { usage, model, blocks }: ModelReply,
): Promise<void> {
  const input_tokens = usage.input_tokens ?? estimatePrompt(request);
  const output_tokens = usage.output_tokens ?? estimateText(JSON.stringify(blocks));
  const needsCost = usage.cost_usd === null && runtime.settings.max_cost !== undefined;
  const price = needsCost ? (await session.describeModel(model)).price : undefined;
  budget.charge(
    input_tokens + output_tokens,
    usage.cost_usd ?? costOf({ ...usage, input_tokens, output_tokens }, price),
  );
}

function replyEntry(
  { log }: Work,
  { model, blocks, stop, usage }: Omit<ModelReply, "stop"> & Pick<Reply, "stop">,
): Reply {
  const labelled = blocks.map((block) => (block.type === "call" ? { ...block, label: log.nextLabel("r") } : block));
  return { type: "reply", label: log.nextLabel("m"), model, blocks: labelled, stop, usage };
}
