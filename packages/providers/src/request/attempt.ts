import type { ModelRequest, RequestContext } from "@cambium/protocol";
import { asFailure, Failure } from "../failure.ts";
import type { Exchange } from "../transport/exchange.ts";
import { type Decoded, loadAdapter, type Sink } from "../wires/adapter.ts";
import { bodyPartsOf } from "../wires/body.ts";
import { explain } from "./explain.ts";

/** One request on its way through retries and fallbacks. */
export interface Journey extends RequestContext {
  attempts: number;
  /** Deltas have gone out that the next attempt will replace. */
  streamed: boolean;
}

/** Sends a request once, and tells the observer how that went. It rejects only when it is interrupted. */
export async function attempt(
  { session, model }: ModelRequest,
  body: Buffer,
  exchange: Exchange,
  journey: Journey,
): Promise<Decoded | Failure> {
  const adapter = await loadAdapter(exchange.connection.wire);
  journey.signal.throwIfAborted();
  discard(journey);
  const sink: Sink = {
    delta(kind, text) {
      if (!text || journey.signal.aborted) return;
      journey.streamed = true;
      journey.emit({ type: "delta", kind, text });
    },
  };
  const number = ++journey.attempts;
  journey.onSend?.({ model, number, bytes: body.length, ...bodyPartsOf(body) });
  exchange.onChunk = journey.onChunk;
  const startedAt = Date.now();
  const outcome = await adapter.send(body, exchange, sink).catch((error) => exchange.failure ?? asFailure(error));
  const error = outcome instanceof Failure ? explain(outcome, model, exchange.connection, false).message : undefined;
  journey.onAttempt?.({
    session,
    model,
    number,
    url: exchange.url,
    // Decoding a long conversation is work that only an observer who reads it should cause.
    get body(): string {
      return body.toString();
    },
    startedAt,
    durationMs: Date.now() - startedAt,
    ...(exchange.status !== undefined && { status: exchange.status }),
    ...(error && { error: journey.signal.aborted ? "interrupted" : error }),
    ...(sink.rawUsage !== undefined && { rawUsage: sink.rawUsage }),
  });
  journey.signal.throwIfAborted();
  return outcome;
}

export function discard(journey: Journey): void {
  if (journey.streamed) journey.emit({ type: "discard" });
  journey.streamed = false;
}
