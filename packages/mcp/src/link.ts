import type { JsonObject, ToolOutput } from "@cambium/protocol";
import type { Catalogue, ListedTool } from "./catalogue.ts";

/** One live connection to a server. Its methods reject with a `LinkError`, or with the signal's reason. */
export interface Link {
  list(): Promise<Catalogue>;
  call(tool: ListedTool, input: JsonObject, watch: CallWatch): Promise<ToolOutput>;
  close(): Promise<void>;
}

export interface CallWatch {
  signal: AbortSignal;
  onProgress(text: string): void;
}

export type LinkFailure =
  /** The server no longer knows the session, and so did not act on the request. */
  | "stale"
  /** It wants a sign-in, and did not act on the request. */
  | "sign_in"
  /** It speaks only a protocol revision that has no `initialize`. */
  | "newer"
  /** It turned `initialize` away as a server on the older SSE transport does. */
  | "older"
  | "timeout"
  | "broken";

export class LinkError extends Error {
  readonly failure: LinkFailure;

  constructor(failure: LinkFailure, message: string) {
    super(message);
    this.failure = failure;
  }
}
