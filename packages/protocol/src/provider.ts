import type { BlobId, ModelBlock } from "./content.ts";
import type { Json, JsonObject } from "./json.ts";
import type { Message } from "./message.ts";
import type { SessionContext } from "./session.ts";
import type { Transient } from "./transient.ts";
import type { Price, Usage } from "./usage.ts";

export interface ModelRef {
  provider: string;
  model: string;
  /** The endpoint that the user named, kept so that a resumed session finds it when configuration no longer does. */
  baseUrl?: string;
}

export function modelKey({ provider, model }: ModelRef): string {
  return `${provider}/${model}`;
}

export interface ModelInfo {
  /** In tokens; `null` when neither the model table, the server nor the configuration gives it. */
  window: number | null;
  /** The most that a prompt may take, after the reserve for output and `max_input_tokens`. */
  maxInputTokens: number | null;
  price?: Price;
  /** How long the provider keeps an unused prompt cache. */
  cacheTtlMs?: number;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: JsonObject;
}

export interface ModelRequest {
  /** The id of the session, which providers take as a cache key. */
  session: string;
  model: ModelRef;
  system: string;
  tools: readonly ToolSpec[];
  messages: readonly Message[];
  /** These override the provider's configured values. */
  effort?: string;
  /** Anthropic's `thinking.type`. */
  thinking?: string;
  maxTokens?: number;
  readBlob(id: BlobId): Promise<Uint8Array>;
}

export type StopReason =
  /** The model finished. Whether the turn goes on is decided by the presence of calls, not by this. */
  | "end"
  /** The output budget or the window cut the reply off. */
  | "length"
  /** The provider paused a long reply and continues it when asked again. */
  | "pause"
  | "refusal";

export interface ModelReply {
  /** The model that answered, which a fallback makes different from the one asked. */
  model: ModelRef;
  blocks: ModelBlock[];
  stop: StopReason;
  usage: Usage;
  /** The output budget that was sent, if any. */
  maxTokens?: number;
}

/** One try at one HTTP request, reported when it ends. It never holds a credential. */
export interface Attempt {
  session: string;
  model: ModelRef;
  /** From 1 within a request. */
  number: number;
  url: string;
  /** Exactly what was sent. */
  body: string;
  startedAt: number;
  durationMs: number;
  status?: number;
  error?: string;
  /** As the provider spelt it. */
  rawUsage?: Json;
}

/** A request's body as it was put together, so that it can be stored without being parsed or read whole. */
export interface BodyParts {
  /** Its fields and messages, in order. None is ever changed, and a repeated message is usually the same object. */
  parts: readonly Uint8Array[];
  /** Cache markers, which move with every request: each `text` goes in `back` bytes before the end of its part. */
  markers: readonly { part: number; back: number; text: string }[];
}

/** An attempt that is about to be made. */
export interface Sending extends Pick<Attempt, "model" | "number">, BodyParts {
  bytes: number;
}

export interface RequestContext {
  /** The session that asks. */
  session?: SessionContext;
  signal: AbortSignal;
  /** Takes deltas, a `discard` before an attempt that replaces streamed text, retries and notices. */
  emit(event: Transient): void;
  onSend?(sending: Sending): void;
  /** Called for each piece of a reply, also for those that make no delta, such as a call's arguments. */
  onChunk?(): void;
  onAttempt?(attempt: Attempt): void;
}

/** Reaches models. It is the only layer that retries a transport failure. */
export interface Provider {
  /** Rejects with a `config` error that names the fix when the model's key or endpoint is missing. */
  describe(model: ModelRef): Promise<ModelInfo>;
  /** Rejects with a `ProviderError`, or with the signal's reason once it is aborted. */
  complete(request: ModelRequest, context: RequestContext): Promise<ModelReply>;
}
