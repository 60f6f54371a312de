import type { Json, JsonObject } from "@cambium/protocol";
import type { RecordedRequest, TokenUsage } from "./request.ts";

export interface ScriptedCall {
  name: string;
  /** A string is sent as it stands, so it can be cut off or not be JSON at all. */
  arguments?: JsonObject | string;
  /** By default a fresh id in the wire's own style. */
  id?: string;
}

/** Where a fault has `after`, it strikes after that many fragments of content; by default, after the last. */
export type Fault =
  /** An HTTP error in the wire's shape, or with exactly `body`. */
  | { type: "status"; status: number; headers?: Record<string, string>; message?: string; code?: string; body?: Json }
  /** An error event inside a 200 stream. By default it says that the server is overloaded. */
  | { type: "stream_error"; message?: string; code?: string; after?: number }
  /** The connection is torn down. */
  | { type: "reset"; after?: number }
  /** The body ends cleanly, without its closing events. */
  | { type: "eof"; after?: number }
  /** The body pauses for `ms`, or until `release()`. */
  | { type: "silence"; after?: number; ms?: number }
  /** The headers come late. */
  | { type: "delay"; ms: number }
  /** Nothing is sent until `release()`. */
  | { type: "hang" };

/** What the model says, on whichever wire it is asked. */
export interface Reply {
  text?: string;
  /** Signed or encrypted where the wire does that. An empty string gives a block without text. */
  thinking?: string;
  /** Adds a `redacted_thinking` block on the Anthropic wire. */
  redactedThinking?: boolean;
  calls?: readonly ScriptedCall[];
  /** `pause` and `window` are Anthropic's; the other wires report them as `end` and `length`. */
  stop?: "end" | "length" | "refusal" | "pause" | "window";
  /** Overrides the counted usage; `null` reports none. */
  usage?: Partial<TokenUsage> | null;
  fault?: Fault;
  /** Stream payloads to send instead, one event each. Add `"[DONE]"` where it is wanted. */
  raw?: readonly (string | JsonObject)[];
}

export type Responder = (request: RecordedRequest) => string | Reply | Promise<string | Reply>;

/** A string is a reply of that text. */
export type Step = string | Reply | Responder;

/** A list answers one accepted request per step; a function answers them all. */
export type Script = readonly Step[] | Responder;
