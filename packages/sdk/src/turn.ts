import type { OwnedSession } from "@cambium/core";
import {
  addUsage,
  CambiumError,
  type Content,
  exchange,
  type InputBody,
  type Origin,
  ProviderError,
  type ResultEvent,
  randomId,
  resultEventOf,
} from "@cambium/protocol";
import { answerInstruction, parseAnswer } from "./answer.ts";
import type { TurnInput, TurnOptions } from "./options.ts";

export interface TurnResult<Value = never> extends Omit<ResultEvent, "type" | "error"> {
  /** The parsed answer, when a schema was given and the turn is `done`. */
  value?: Value;
}

export async function runTurn<Value>(
  session: OwnedSession,
  origin: Origin,
  input: TurnInput,
  { schema, signal }: TurnOptions<Value>,
): Promise<TurnResult<Value>> {
  const say = (content: Content[]): Promise<TurnResult> => send(session, origin, { type: "message", content }, signal);
  const content = await contentOf(session, input);
  if (!schema) return say(content);

  const first = await say([...content, { type: "text", text: `\n\n${answerInstruction(schema)}` }]);
  if (first.status !== "done") return first;
  const parsed = await parseAnswer(first.text, schema);
  if ("value" in parsed) return { ...first, ...parsed };

  const second = await say([
    { type: "text", text: `That answer does not fit. ${parsed.problem}\nSend only the corrected JSON.` },
  ]);
  const both = { ...second, usage: addUsage(first.usage, second.usage), refused: first.refused + second.refused };
  if (second.status !== "done") return both;
  const corrected = await parseAnswer(second.text, schema);
  if ("value" in corrected) return { ...both, ...corrected };
  throw new CambiumError("invalid_answer", `The model's answer does not fit the schema. ${corrected.problem}`);
}

export async function send(
  session: OwnedSession,
  origin: Origin,
  body: InputBody,
  signal?: AbortSignal,
): Promise<TurnResult> {
  signal?.throwIfAborted();
  const key = randomId();
  // A turn that still waits behind another is interrupted as it starts, so that the other is left alone.
  const interruptOwn = (): void => {
    if (signal?.aborted && session.context.state.turn?.keys.includes(key)) session.interrupt();
  };
  signal?.addEventListener("abort", interruptOwn);
  try {
    const end = await exchange(session, session.cursor, { ...body, key, origin }, interruptOwn);
    const { type: _, error, ...result } = resultEventOf(end, session.context.info.key ?? session.id);
    const reason = result.reason ?? "The turn failed.";
    if (error) throw error.kind ? new ProviderError(error.kind, reason) : new CambiumError(error.code, reason);
    return result;
  } finally {
    signal?.removeEventListener("abort", interruptOwn);
  }
}

export async function contentOf({ context: { journal } }: OwnedSession, input: TurnInput): Promise<Content[]> {
  const { text = "", images = [] } = typeof input === "string" ? { text: input } : input;
  const content: Content[] = text.trim() === "" ? [] : [{ type: "text", text }];
  for (const { mediaType, bytes } of images) {
    if (!/^image\/(png|jpeg|gif|webp)$/.test(mediaType) || !bytes?.length) {
      throw new CambiumError(
        "config",
        "An image needs its bytes and a mediaType of image/png, image/jpeg, image/gif or image/webp.",
      );
    }
    content.push({ type: "image", mediaType, blob: await journal.putBlob(bytes) });
  }
  if (content.length === 0) throw new CambiumError("config", "A turn needs text or an image.");
  return content;
}
