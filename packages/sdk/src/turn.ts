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
  UNKNOWN_USAGE,
} from "@cambium/protocol";
import { answerInstruction, parseAnswer } from "./answer.ts";
import { isZodSchema } from "./option-check.ts";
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
  if (!isZodSchema(schema)) throw new CambiumError("config", "A turn's schema must be a zod 4 schema.");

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
  const { context } = session;
  const name = context.info.key ?? session.id;
  if (signal?.aborted) return neverStarted(name);
  const key = randomId();
  const withdraw = (): Promise<boolean> => context.journal.withdraw(session.id, key).catch(() => false);
  const withdrawn = new AbortController();
  // Also tried as each entry comes, for a turn that started just as its signal aborted. Another's turn is left alone.
  const interruptOwn = (): void => {
    if (signal?.aborted && context.state.turn?.keys.includes(key)) session.interrupt();
  };
  const cancel = async (): Promise<void> => {
    interruptOwn();
    if (await withdraw()) withdrawn.abort();
  };
  signal?.addEventListener("abort", cancel);
  try {
    const end = await exchange(session, session.cursor, { ...body, key, origin }, interruptOwn, withdrawn.signal);
    const { type: _, error, ...result } = resultEventOf(end, name);
    const reason = result.reason ?? "The turn failed.";
    if (error) throw error.kind ? new ProviderError(error.kind, reason) : new CambiumError(error.code, reason);
    return result;
  } catch (error) {
    if (withdrawn.signal.aborted) return neverStarted(name);
    // The caller is told that this input failed, so it must not run when the session next looks at its inbox.
    await withdraw();
    throw error;
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

function neverStarted(session: string): TurnResult {
  return { status: "cancelled", reason: "Interrupted.", text: "", session, usage: UNKNOWN_USAGE, refused: 0 };
}

export async function contentOf({ context: { journal } }: OwnedSession, input: TurnInput): Promise<Content[]> {
  const { text = "", images = [] } = typeof input === "string" ? { text: input } : { ...input };
  if (typeof text !== "string" || !Array.isArray(images))
    throw new CambiumError("config", "A turn takes a string, or { text, images } with a string and a list.");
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
